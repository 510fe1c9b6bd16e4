"""What a study starts from: parameters, personas, questions and their wording."""
