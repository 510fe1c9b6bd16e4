# The note's personas, language and sample sizes. Combine with a route from params/models/.
personas: architect-1k
language: ko
n: 1000
n_reasoned: null
