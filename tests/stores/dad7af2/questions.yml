- id: carer
  question: Do you look after a relative?
- id: travel
  question: How do you usually get to the shops?
  options: [Car, Bus, On foot]
