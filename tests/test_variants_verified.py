"""A rule is graded `verified` only if the recordings would notice any change of its value."""

from dataclasses import replace

import pytest

import mutate
import tetrace
from tetrace.variants import find
from tetrace.variants.resolver import resolve

RECORDED = [variant.id for variant in tetrace.catalogue() if variant.definition.recorded_from]


@pytest.mark.slow
@pytest.mark.parametrize("variant", RECORDED)
def test_every_mutant_of_a_verified_rule_fails_a_recording(variant):
    assert mutate.unverified(find(variant)) == []


@pytest.mark.slow
def test_a_rule_that_no_recording_shows_is_noticed():
    """Blox runs in ticks of several milliseconds, so one millisecond more of DAS is not seen."""
    file = find("blox").definition
    own = {name: claim._replace(grade="documented") for name, claim in file.own.items()}
    own["das_ms"] = own["das_ms"]._replace(grade="verified")
    assert "das_ms = 201" in mutate.unverified(resolve(replace(file, own=own), {}))
