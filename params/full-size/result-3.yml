# The note's personas, language and sample sizes. Combine with a route from params/models/.
personas: architect-1k
language: ko
n: 200
n_dialogues: 200
n_reversed: 100
n_checks: 150
