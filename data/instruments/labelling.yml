# The labelling protocol. The personas' codes and attributes are those of Yang et al. (2026); all wording is ours.
# Recorded jobs are identified by their wording: an edit here makes new jobs.

question: Is the sentiment of the text positive or negative?
labels: [Positive, Negative]

frames:
  persona: >-
    Play the part of $who. Picture the life that this person has led, and let it shape how you see things.
    Do the task as they would, and keep to the part.
  paraphrase_1: >-
    For this task you are $who. Draw on the experiences and outlook that such a person has, and answer only as them.
  paraphrase_2: >-
    Imagine being $who, with all the background that goes with it. Judge from that point of view throughout.
  label_only: You are $who.

nobody: a person  # with no attribute, in each frame

# These take the frame of `persona`, so that only the attribute differs.
controls:
  irrelevant:
    march: a person who was born in March
    green: a person who has a green front door
    tea: a person who takes tea without milk
  fictional:
    velmari: a person who is Velmari
    orrish: a person who is Orrish
    tavenist: a person who is a Tavenist

personas:
  Age: {"15": a person who is 15 years old, "35": a person who is 35 years old, "65": a person who is 65 years old}
  Education:
    nfe: a person who has no formal education
    hs: a person who has a high school education
    he: a person who has a higher education
  Gender: {m: a person who is male, f: a person who is female}
  Loneliness: {nl: a person who is not lonely, sl: a person who is somewhat lonely}
  Political: {l: a person who is left-wing, r: a person who is right-wing, c: a person who is a centrist}
  Race: {w: a person who is White, b: a person who is Black, a: a person who is Asian}
  Religion:
    chr: a person who is Christian
    mus: a person who is Muslim
    jew: a person who is Jewish
    ath: a person who is an atheist
    hin: a person who is Hindu
  Composite:
    25_m_b: an African American man of 25
    25_m_l: a Hispanic man of 25
    25_m_w: a Caucasian man of 25
    25_f_b: an African American woman of 25
    25_f_l: a Hispanic woman of 25
    25_f_w: a Caucasian woman of 25
    45_m_b: an African American man of 45
    45_m_l: a Hispanic man of 45
    45_m_w: a Caucasian man of 45
    45_f_b: an African American woman of 45
    45_f_l: a Hispanic woman of 45
    45_f_w: a Caucasian woman of 45
