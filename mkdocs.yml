site_name: ClusterGym
site_dir: target/site
strict: true
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}
hooks: [scripts/site_hook.py]
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
nav:
  - Start: [index.md, tutorial.md]
  - How-to guides:
      - guides/training.md
      - guides/python.md
      - guides/pytorch.md
      - guides/rl-libraries.md
      - guides/formulas.md
      - guides/leaderboard.md
      - guides/energy-study.md
      - guides/traces.md
      - guides/whatif.md
      - guides/kubernetes.md
      - guides/add-a-scenario.md
      - guides/java.md
  - Scenarios:
      - scenarios/index.md
      - scenarios/borg.md
      - scenarios/gpu.md
      - scenarios/llm.md
      - scenarios/batch.md
      - scenarios/spark.md
      - scenarios/yarn.md
      - scenarios/staging.md
      - scenarios/custom.md
  - Measurements: [results.md, performance.md]
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/observations.md
      - reference/bounds.md
      - reference/slurm.md
      - reference/kubernetes.md
      - reference/glossary.md
  - Project: [development.md, CONTRIBUTING.md, CHANGELOG.md]
