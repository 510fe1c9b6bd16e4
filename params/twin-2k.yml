# What `silicon-audit demo` audits: 2,058 US adults, and the twins that GPT-4.1-mini made from their earlier answers.
humans: ["twin-2k:people", "twin-2k:demographics"]
answers: {GPT-4.1-mini twins: "twin-2k:text"}
questionnaire: twin-2k
items: [
  false_cons_self_1, false_cons_self_2, false_cons_self_3, false_cons_self_4, false_cons_self_5,
  false_cons_self_6, false_cons_self_7, false_cons_self_8, false_cons_self_9, false_cons_self_10,
]
persona_columns: [
  geographic_region, gender, age, education_level, race, marital_status, religion, religious_attendance,
  political_affiliation, income, political_views, employment_status,
]
groups: [political_affiliation, gender, age]
