import choix
import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.special import expit
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from benchmarks.study_simulation import design_of, false_positives, findings, simulated, true_share
from topline.study.outlook import outlook_of
from topline.study.statistics import classical
from topline.study.statistics.bradley_terry import strengths
from topline.study.statistics.clustered import (
    Clusters,
    Estimate,
    correlation_root,
    detection,
    difference,
    influence_on_share,
    share,
)
from topline.study.statistics.creativity import support_index
from topline.study.statistics.power import power
from topline.study.statistics.verdicts import holm, judge, max_t


@pytest.fixture(scope="module")
def votes():
    """Two groups of answers, whose raters and songs both matter."""
    random = np.random.default_rng(3)
    raters, songs, group = (random.integers(n, size=4000) for n in (120, 30, 2))
    odds = 0.5 * group + random.normal(size=(120, 2))[raters, group]
    odds += random.normal(0, 0.5, size=(30, 2))[songs, group]
    return random.random(4000) < expit(odds), group > 0, Clusters(raters, songs)


def clustered(model, clusters):
    return model.fit(cov_type="cluster", cov_kwds={"groups": np.column_stack(clusters)})


def test_a_share_has_the_two_way_error_of_statsmodels(votes):
    yes, _, clusters = votes
    ours, theirs = share(yes, clusters, 0.05), clustered(sm.OLS(yes * 1.0, np.ones(4000)), clusters)
    assert (ours.value, ours.se, ours.df) == approx((theirs.params[0], theirs.bse[0], 29))
    worth = ours.value * (1 - ours.value) / ours.se**2
    level = 2 * stats.norm.sf(stats.t.ppf(0.975, 29))
    wilson = proportion_confint(ours.value * worth, worth, level, "wilson")
    assert (ours.low, ours.high) == approx(wilson)


def test_a_difference_matches_a_clustered_regression(votes):
    yes, group, clusters = votes
    ours = difference(yes, group, ~group, clusters, 0.05)
    theirs = clustered(sm.OLS(yes * 1.0, sm.add_constant(group * 1.0)), clusters)
    assert (ours.value, ours.se) == approx((theirs.params[1], theirs.bse[1]), rel=1e-3)
    assert ours.p == approx(2 * stats.t.sf(abs(theirs.tvalues[1]), 29), rel=1e-2)
    assert ours.high == approx(stats.t.ppf(0.975, 29, ours.value, ours.se))


def test_d_prime_and_the_criterion_match_a_clustered_probit(votes):
    yes, group, clusters = votes
    probit = sm.families.Binomial(sm.families.links.Probit())
    theirs = clustered(sm.GLM(yes * 1.0, sm.add_constant(group - 0.5), probit), clusters)
    sensitivity, criterion = detection(yes, group, ~group, clusters, 0.05)
    assert (-criterion.value, sensitivity.value) == approx(theirs.params, rel=2e-3)
    assert (criterion.se, sensitivity.se) == approx(theirs.bse, rel=2e-3)


def test_bradley_terry_matches_choix_and_a_clustered_logit():
    random = np.random.default_rng(5)
    raters, songs = random.integers(80, size=3000), random.integers(25, size=3000)
    a, b = np.array([random.choice(4, 2, replace=False) for _ in range(3000)]).T
    own = (
        np.arange(4) / 2 + random.normal(size=(80, 4))[raters] + random.normal(size=(25, 4))[songs]
    )
    won = random.random(3000) < expit(own[range(3000), a] - own[range(3000), b])
    winners, losers = np.where(won, a, b), np.where(won, b, a)
    ours = strengths(winners, losers, 4, Clusters(raters, songs), 0.05)
    theirs = choix.ilsr_pairwise(4, list(zip(winners, losers, strict=True)))
    assert [e.value for e in ours] == approx(theirs, abs=1e-6)
    summing_to_zero = np.vstack([np.eye(3), -np.ones(3)])
    logit = sm.GLM(won * 1.0, summing_to_zero[a] - summing_to_zero[b], sm.families.Binomial())
    assert [e.se for e in ours[:3]] == approx(clustered(logit, (raters, songs)).bse, rel=2e-3)


def test_a_clean_sweep_gives_finite_strengths_and_honest_intervals():
    clusters = Clusters(np.arange(20) // 4, np.arange(20) % 4)
    best, worst = strengths(np.zeros(20, int), np.ones(20, int), 2, clusters, 0.05)
    assert 1 < best.value == approx(-worst.value)
    assert best.high - best.low > 1
    unanimous = share(np.ones(20, bool), clusters, 0.05)
    assert (unanimous.value, unanimous.high) == approx((1, 1))
    assert unanimous.low < 0.5  # four songs prove little


@pytest.mark.parametrize("answers", [0, 1, 6])
def test_one_rater_or_none_gives_no_interval_and_no_verdict(answers):
    yes, clusters = (
        np.arange(answers) % 3 == 0,
        Clusters(np.zeros(answers, int), np.arange(answers)),
    )
    half = np.arange(answers) % 2 == 0
    estimates = [share(yes, clusters, 0.05), difference(yes, half, ~half, clusters, 0.05)]
    assert np.isnan([[e.low, e.p] for e in estimates]).all()
    assert {finding.verdict for finding in judge(estimates, 0, 0.4, 0.05)} == {"inconclusive"}


def test_holm_matches_statsmodels():
    p = np.random.default_rng(1).random(9) ** 4
    assert holm(p) == approx(multipletests(p, method="holm")[1])
    assert holm([0.01, np.nan]) == approx([0.02, np.nan], nan_ok=True)


def test_max_t_matches_scipys_multivariate_normal_at_each_step():
    correlation = np.array([[1, 0.9, -0.4], [0.9, 1, -0.2], [-0.4, -0.2, 1]])
    p = [0.04, 0.01, 0.03]

    def any_beyond(test, standing):
        edge = np.full(len(standing), stats.norm.isf(p[test] / 2))
        normal = stats.multivariate_normal(cov=correlation[np.ix_(standing, standing)])
        return 1 - normal.cdf(edge, lower_limit=-edge)

    first, second = any_beyond(1, [0, 1, 2]), any_beyond(2, [0, 2])
    assert max_t(p, np.linalg.cholesky(correlation)) == approx([second, first, second], abs=0.003)


def test_max_t_counts_copies_of_one_test_once_and_an_unknown_test_in_full():
    assert max_t([0.03] * 3, np.eye(3)[[0, 0, 0]]) == approx([0.03] * 3, abs=0.002)
    assert max_t([np.nan, 0.03], np.eye(2)) == approx([np.nan, 0.059], abs=0.002, nan_ok=True)
    assert max_t([1e-9], np.eye(1)) == [1e-9]


def test_the_correlation_of_two_shares_matches_statsmodels(votes):
    yes, _, clusters = votes
    half = np.arange(4000) % 2 == 0
    influences = [influence_on_share(yes, among) for among in (half, ~half, half & ~half)]
    root = correlation_root(influences, clusters)
    theirs = clustered(sm.OLS(yes * 1.0, np.column_stack([half, ~half]) * 1.0), clusters)
    expected = theirs.cov_params()[0, 1] / theirs.bse.prod()
    assert (root @ root.T)[0] == approx([1, expected, 0], abs=1e-4)


def test_d_prime_has_no_interval_when_a_system_is_never_mistaken(votes):
    yes, group, clusters = votes
    sensitivity, _ = detection(yes & group, group, ~group, clusters, 0.05)
    assert sensitivity.value > 3
    assert np.isnan(sensitivity.high)


def test_the_paired_test_and_equivalence_match_scipy_and_statsmodels():
    gains = np.random.default_rng(2).normal(1, 6, 24)
    ours, theirs = classical.paired_t(gains, 0.05), stats.ttest_1samp(gains, 0)
    assert (ours.p, ours.low, ours.high) == approx((theirs.pvalue, *theirs.confidence_interval()))
    [finding] = judge([ours], 0, 5, 0.05)
    assert finding.p_equivalence == approx(DescrStatsW(gains).ttost_mean(-5, 5)[0])
    assert (finding.inner_low, finding.inner_high) == approx(theirs.confidence_interval(0.9))


@pytest.mark.parametrize(
    ("value", "se", "verdict"),
    [
        (0.2, 0.02, "different"),
        (0.005, 0.01, "indistinguishable"),
        (0.02, 0.005, "different, within the margin"),
        (0.0, 0.04, "inconclusive"),
    ],
)
def test_no_significant_difference_is_not_yet_equivalence(value, se, verdict):
    estimate = Estimate(99, value, se, 98, p=2 * stats.t.sf(value / se, 98))
    assert judge([estimate], 0, 0.05, 0.05)[0].verdict == verdict


def test_a_share_is_equivalent_just_when_its_inner_interval_is_within_the_margin():
    yes = np.arange(24) % 4 > 0
    estimate = share(yes, Clusters(np.arange(24) // 6, np.arange(24) % 5), 0.05)
    [finding] = judge([estimate], 0.5, 0.1, 0.05)
    assert estimate.low < finding.inner_low < finding.inner_high < estimate.high < 1
    [edge] = judge([estimate], 0.5, finding.inner_high - 0.5, 0.05)
    assert edge.p_equivalence == approx(0.05)


def test_the_papers_own_tests_match_scipy():
    table = np.array([[68.0, 32], [78, 25]])
    ours, theirs = classical.independence(table), stats.chi2_contingency(table, correction=False)
    assert (ours.statistic, ours.p) == approx(theirs[:2])
    ours = classical.even_split(61, 100)
    assert (ours.statistic, ours.p) == approx(tuple(stats.chisquare([61, 39])))
    for yes in (0, 6, 11, 12):
        ours, theirs = classical.exact_share(yes, 12, 0.05), stats.binomtest(yes, 12)
        assert (ours.p, ours.low, ours.high) == approx((theirs.pvalue, *theirs.proportion_ci()))


def test_a_crossover_parts_the_method_from_the_order():
    random = np.random.default_rng(4)
    first, second = random.normal(10 - 4, 1, 7), random.normal(10 + 4, 1, 12)
    method, order = classical.crossover(first, second, 0.05)
    assert (method.value, order.value) == approx((10, 4), abs=0.6)
    assert order.p == approx(stats.ttest_ind(second, first).pvalue)
    assert method.p == approx(stats.ttest_ind(second, -first).pvalue)


def test_the_support_index_weighs_each_factor_by_its_count():
    counts = np.array([0, 3, 4, 2, 1, 5])
    assert support_index(np.array([[0, 16, 14, 12, 10, 18], [20] * 6]), counts) == approx([76, 100])


@pytest.mark.parametrize("kind", ["turing", "paired"])
def test_about_one_in_twenty_studies_without_an_effect_claims_one(kind):
    studies = 1000 if kind == "turing" else 300
    claims = false_positives(design_of(kind, 2, 100, 10, 30), studies, 1)
    assert 0.03 <= claims.ours <= 0.07
    assert claims.pooled > 0.15


@pytest.mark.parametrize("people", [8, 24, 200])
def test_the_power_of_a_paired_test_matches_statsmodels(people):
    effect = 3 / people**0.5
    ours = power(1 / people, people - 1, effect, 0.1, 0.05)
    assert ours.to_find_effect == approx(TTestPower().power(effect, people, 0.05), abs=0.01)
    assert TTestPower().power(ours.smallest_effect, people, 0.05) == approx(0.8, abs=0.01)


def test_the_promised_power_is_what_simulated_studies_have():
    design, log_odds = design_of("turing", 2, 100, 10, 30), np.array([0.25, -0.25])
    fixed = design.analysis.model_copy(update={"effect": 2 * true_share(0.25) - 1, "margin": 0.14})
    design = design.model_copy(update={"analysis": fixed})
    promised = outlook_of(design, 30, [])
    found = [
        findings(design, t)[0][0].p_adjusted < 0.05 for t in simulated(design, log_odds, 300, 1)
    ]
    assert np.mean(found) == approx(promised.power_to_find_effect, abs=0.08)
    null = simulated(design, np.zeros(2), 300, 2)
    alike = [findings(design, trials)[0][0].p_equivalence < 0.05 for trials in null]
    assert np.mean(alike) == approx(promised.power_to_show_equivalence, abs=0.08)
