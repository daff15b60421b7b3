"""Study files that are ready to run, and to start one's own from."""

from pathlib import Path

from topline.study.design import Factor, parse_design

EXAMPLES = ("turing", "paired", "tool", "models", "openewld")


def example(name: str) -> str:
    return Path(__file__).with_name(f"{name}.toml").read_text("utf-8")


def own_statements() -> dict[Factor, tuple[str, str]]:
    tool = parse_design(example("tool")).tool
    return tool.statements if tool else {}
