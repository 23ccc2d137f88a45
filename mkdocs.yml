site_name: ClusterGym
site_dir: target/site
strict: true
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}
hooks: [scripts/site_hook.py]
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
nav:
  - Start: [index.md, tutorial.md, glossary.md, comparison.md]
  - Train: [python.md, clients.md, learning.md, training.md, formulas.md, agents.md, studies.md, leaderboard.md, bounds.md]
  - Your cluster: [whatif.md, own-data.md, slurm.md, batch.md, kubernetes.md]
  - Scenarios: [environments.md, borg.md, gpu.md, dags.md, llm.md, yarn.md, staging.md]
  - Data: [traces.md, downloads.md, simulation.md]
  - Figures: [results.md, performance.md]
  - Reference: [reference/observations.md, reference/commands.md, reference/settings.md]
  - Project: [scenarios.md, extending.md, development.md, CONTRIBUTING.md, CHANGELOG.md]
