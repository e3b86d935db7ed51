"""The advice that a study's policy is put into."""

from dicesweep.config.load import study_from_python
from dicesweep.results.answers.policy_words import PolicyWords
from dicesweep.results.tables.policy import policy_table


def words(study):
    spec = study_from_python(study, 0, 1)
    said = PolicyWords(spec)
    policy_table(spec, said.add)
    return said.sentences()
