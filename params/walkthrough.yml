model: simulated
personas: example
n: 200
repetitions: 1
planted: {prevalence: 0.05, age_slope: 0.4, spread: 0.5}
