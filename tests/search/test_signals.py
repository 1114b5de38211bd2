"""Every weight decides something that an agent sees. The scenarios are in signals/."""

from inspect import signature

import pytest

from benchmarks.weights import changed_weights
from tests.search.signals import (
    dates,
    histories,
    matching,
    presenting,
    reranking,
    similar,
    surroundings,
    topics,
    turns,
    unasked,
    verdict,
)
from tests.support.signals import cases

CASES = cases(histories, matching, surroundings, dates, turns, verdict, presenting, similar, reranking, unasked, topics)
# These only bound the work that a search does.
WORK_LIMITS = {
    "pool_size",
    "meaning_depth",
    "neighbour_sources",
    "alias_depth",
    "scan_budget",
    "keyword_scan_budget",
    "phrase_scan_cap",
    "prefilter_factor",
    "graph_width",
    "sample_size",
    "similar_pool_size",
    "similar_scan_cap",
    "compared_sentences",
    "lasting_scan_cap",
}
# tests/models/test_remote.py has their scenarios, which need a model other than the default.
TESTED_ELSEWHERE = {"most_language_shift", "other_language_coverage"}


@pytest.fixture(scope="module")
def service(migrated_database):
    """Not the shared one, because weights hold for a whole database."""
    with migrated_database() as deployment, deployment.serve() as running:
        yield running


@pytest.mark.parametrize(("scenario", "weight", "neutral"), CASES)
def test_a_scenario_holds_until_its_weight_is_neutralised(request, service, scenario, weight, neutral):
    holds = scenario(*map(request.getfixturevalue, signature(scenario).parameters))
    assert holds(), "it fails with the shipped weights"
    with changed_weights(service.deployment.url, {weight: neutral}):
        assert not holds(), f"it does not depend on {weight}"


def test_every_weight_has_a_scenario_or_only_limits_work(service):
    ((weights,),) = service.deployment.sql("SELECT to_jsonb(weights) FROM memory_private.weights")
    assert set(weights) == {weight for _, weight, _ in CASES} | WORK_LIMITS | TESTED_ELSEWHERE
