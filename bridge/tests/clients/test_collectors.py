"""Other libraries collect steps with masks, as the manual shows. An illegal action would raise."""


def test_the_page_runs_as_written(follow):
    printed = follow("docs/guides/rl-libraries.md", "python")
    for line in "CleanRL: [", "TorchRL: (50,)", "TorchRL: (4, 50)", "Tianshou: 200":
        assert line in printed
