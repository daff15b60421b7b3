"""What each step asks. The page draws these, and answers are checked against the same."""

from collections.abc import Mapping
from itertools import combinations
from typing import Literal, get_args

from msgspec import Struct

from topline.errors import InputError, quoted
from topline.export.text import printable
from topline.study.design import Design, Factor, Tool
from topline.study.steps import ASPECTS, Given, Step

MAX_TEXT = 5000  # characters of a free answer
SILENT: Given = {"silent": True}  # stands in for the answers of someone who heard nothing
FACTORS: tuple[Factor, ...] = get_args(Factor)
FACTOR_PAIRS = list(combinations(FACTORS, 2))
EXPERTISE = {
    "low": "Low: I listen, but do not play or sing",
    "middle": "Middle: I have played or sung for a while",
    "high": "High: I am trained, or I write or perform music",
}
CONFIDENCE = dict(
    zip("12345", ("Guessing", "Unsure", "Fairly sure", "Sure", "Certain"), strict=True)
)
_ASPECTS = {
    "melody": "Which melody sounds more as if a person wrote it?",
    "structure": "Which is better structured?",
    "liking": "Which do you like more?",
}


class Question(Struct, frozen=True, omit_defaults=True):
    name: str
    kind: Literal["choice", "scale", "tick", "text"]
    text: str
    options: list[tuple[str, str]] = []  # value and label
    ends: tuple[str, str] | None = None  # of a scale


def questions_of(design: Design, step: Step) -> list[Question]:
    match step.kind:
        case "consent":
            options = {"yes": "Yes, I agree to take part", "no": "No, I do not"}
            return [_choice("consent", "Do you agree?", options)]
        case "sound":
            return [_choice("beeps", "How many beeps did you hear?", {n: n for n in "123456"})]
        case "headphones":
            options = {"1": "First", "2": "Second", "3": "Third"}
            return [_choice("quietest", "Which tone was the quietest?", options)]
        case "expertise":
            return [_choice("expertise", "How would you rate your expertise in music?", EXPERTISE)]
    if design.tool:
        return _about_the_tool(design.tool, step)
    if design.design == "paired":
        aspects = [ASPECTS[index] for index in step.order]
        return [_choice(name, _ASPECTS[name], {"A": "A", "B": "B"}) for name in aspects]
    return [
        _choice("source", "Who wrote this melody?", {"human": "A person", "machine": "A machine"}),
        _choice("confidence", "How sure are you?", CONFIDENCE),
        Question("known", "tick", "I know this tune"),
    ]


def _about_the_tool(tool: Tool, step: Step) -> list[Question]:
    if step.kind == "ratings":
        statements = [
            (f"{factor}_{number}", text)
            for factor in FACTORS
            for number, text in enumerate(tool.statements[factor], 1)
        ]
        if step.expect:
            instruction = f"This is an attention check: choose {step.expect['check']}."
            statements.append(("check", instruction))
        satisfaction = "How satisfied are you with the melody that you found?"
        return [
            *(
                _scale(*statements[i], 0, ("Strongly disagree", "Strongly agree"))
                for i in step.order
            ),
            _scale("satisfaction", satisfaction, 1, ("Not at all", "Completely")),
        ]
    if step.kind == "factors":
        pairs = (FACTOR_PAIRS[index] for index in step.order)
        # Every other pair is turned round, so that no factor always comes first.
        turned = ((pair, pair[:: (-1) ** place]) for place, pair in enumerate(pairs))
        return [
            _choice("_or_".join(pair), "Which matters more?", {f: tool.factors[f] for f in shown})
            for pair, shown in turned
        ]
    if step.kind == "closing":
        options = {"slider": "With the slider", "automatic": "Without the slider"}
        return [
            _choice("preference", "Which way of searching did you prefer?", options),
            *(Question(f"text_{n}", "text", text) for n, text in enumerate(tool.questions, 1)),
        ]
    return []


def _choice(name: str, text: str, options: Mapping[str, str]) -> Question:
    return Question(name, "choice", text, list(options.items()))


def _scale(name: str, text: str, lowest: int, ends: tuple[str, str]) -> Question:
    return Question(name, "scale", text, [(str(n), str(n)) for n in range(lowest, 11)], ends)


def checked_answer(design: Design, step: Step, sent: Mapping[str, object]) -> Given:
    if step.sounds and sent == SILENT:
        return SILENT
    questions = questions_of(design, step)
    if unknown := sent.keys() - {question.name for question in questions}:
        raise InputError("answer", f"this step does not ask {quoted(min(unknown))}; remove it")
    return {question.name: _checked(question, sent.get(question.name)) for question in questions}


def _checked(question: Question, value: object) -> str | bool:
    if question.kind == "tick":
        if not isinstance(value, bool | None):
            raise InputError(question.name, "give true or false")
        return bool(value)
    if question.kind == "text":
        if not isinstance(value, str | None) or len(value or "") > MAX_TEXT:
            raise InputError(question.name, f"give text of at most {MAX_TEXT:,} characters")
        return "\n".join(map(printable, (value or "").splitlines())).strip()
    values = [value for value, _ in question.options]
    if str(value) not in values:
        raise InputError(question.name, f"choose one of {', '.join(values)}")
    return str(value)
