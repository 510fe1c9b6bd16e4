"""People against a synthetic sample: can it stand in for them, and if not, what then?"""
