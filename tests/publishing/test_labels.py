"""What stands under a table."""

import pandas as pd

from silicon_audit import Study, show


def test_each_label_has_its_own_line_and_counts_in_plain_words():
    study = Study("result-1", model="simulated", personas="example", n=2, tasks="token")
    one, both = study.readings.head(1), study.readings
    evidence = show.measured(study, one) + show.measured(study, both) + show.measured(study, one, "personas told yes")
    first, second, third = show.say("A finding.", evidence).data.split("  \n")
    assert "; 1 persona of the generated example pool," in first
    assert "; 2 personas of the generated example pool," in second
    assert "; 1 persona told yes," in third
    (label,) = show.measured(study, one.assign(persona_id=None))
    assert label.detail.endswith("with no persona, in English.")


def test_a_note_on_several_sources_does_not_read_as_part_of_the_last():
    frame, ours, theirs = pd.DataFrame({"n": [1]}), show.simulated("Ours."), show.reported("Theirs.")
    assert "Ours." in show.table(frame, ours, note="A note.").data.splitlines()[-1]
    assert show.table(frame, ours + theirs, note="A note.").data.endswith('  \n<span class="source">A note.</span>')
