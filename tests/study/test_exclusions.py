from benchmarks.study_simulation import design_of
from topline.study.exclusions import Answer, broken_rules
from topline.study.questions import SILENT
from topline.study.steps import Step

DESIGN = design_of("turing", 2, 10, 10, 20)


def trials(seconds=2.0, varied=True):
    sources = ("human", "machine") if varied else ("human", "human")
    return [Answer(Step("trial"), {"source": sources[n % 2]}, seconds) for n in range(10)]


def test_a_careful_rater_breaks_no_rule_by_one_quick_or_silent_trial():
    odd = [Answer(Step("trial"), {"source": "human"}, 0.01), Answer(Step("trial"), SILENT, 1)]
    assert broken_rules(DESIGN, trials() + odd) == []


def test_each_rule_flags_its_own_fault():
    check = Step("attention", expect={"source": "machine"})
    assert broken_rules(DESIGN, trials(seconds=0.2)) == ["fast"]
    assert broken_rules(DESIGN, trials(varied=False)) == ["same"]
    assert broken_rules(DESIGN, [*trials(), Answer(check, {"source": "human"}, 1)]) == ["attention"]
    assert broken_rules(DESIGN, trials() + [Answer(check, SILENT, 1)] * 2) == ["silent"]
