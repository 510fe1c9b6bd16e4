"""Who answers: synthetic people, where they come from and how they are sampled."""
