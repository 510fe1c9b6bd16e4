model: simulated
personas: example
n: 200
items: [dis_self]
tasks: [token]
order: original
