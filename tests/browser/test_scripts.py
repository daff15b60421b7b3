import subprocess

from tests.browser.chromium import HERE


def test_the_scripts_and_styles_pass_their_types_lint_and_format(node_packages):
    result = subprocess.run(["npm", "run", "check"], cwd=HERE, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
