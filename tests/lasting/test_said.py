"""What a writer says with remember's `lasting`."""

NEWS = "The nightly build failed on Tuesday because the disk was full."


def is_lasting(agent, words):
    (hit,) = agent.word_hits(words)
    return hit.get("lasting", False)


def test_it_is_obeyed_also_for_words_on_file(ada):
    saved = ada.entry(NEWS)
    assert not is_lasting(ada, "nightly")
    again = ada.entry(NEWS, lasting=True)
    assert (again["id"], again["action"]) == (saved["id"], "nochange")
    assert is_lasting(ada, "nightly")
    ada.entry(NEWS)
    assert is_lasting(ada, "nightly")
    ada.entry(NEWS, lasting=False)
    assert not is_lasting(ada, "nightly")


def test_it_passes_to_a_repeat_a_rewording_and_a_next_value(ada, bob):
    ada.entry(NEWS, lasting=True)
    repeat = bob.entry(NEWS)
    assert is_lasting(ada, "nightly")
    bob.entry("The nightly build failed on Wednesday.", replaces=repeat["id"])
    assert is_lasting(ada, "nightly")
    ada.fact("staging", "port", "8080", lasting=True)
    ada.fact("staging", "port", "9090")
    assert is_lasting(ada, "staging")


def test_it_is_exported_and_imported(service, deployment, ada, tmp_path):
    ada.entry(NEWS, lasting=True)
    ada.entry("Never deploy without a tested backup.", lasting=False)
    service.deployment.run("export", tmp_path / "all.jsonl", "--scope", ada.scope)
    deployment.run("import", tmp_path / "all.jsonl")
    assert deployment.run("rules", "--scope", ada.scope).stdout.splitlines()[2:] == [f"- {NEWS}"]


def test_with_no_model_only_what_was_said_counts(deployment):
    deployment.settings["embedding"] = "none"
    deployment.run("remember", "Never deploy without a tested backup.")
    deployment.run("remember", NEWS, "--lasting")
    assert deployment.run("rules").stdout.splitlines()[2:] == [f"- {NEWS}"]
