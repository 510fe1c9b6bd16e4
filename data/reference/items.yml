# The human figure that each item is set against, by the personas' country. An item with no `file` has none.
# `gate` is the note's registered comparison value for its phenomenon gate (§10); it is not ground truth.

KR:
  dis_reg:
    file: korea-registered-disability-rates-2025.csv
    source: Official register, end of 2025, by age
    caveat: Second-hand, as printed in the note, which averaged each band over its own sample's sex mix.
    gate: 0.059
  dis_self: &koweps
    file: korea-koweps-2017.csv
    where: {indicator: [any_disability]}
    source: KOWEPS 2017, by sex and age
    caveat: Derived from microdata, not a published figure. This survey finds more disability than the register does.
  orient: {gate: 0.040}
  health: &derived
    <<: *koweps
    where: {indicator: [poor_self_rated_health]}
    caveat: Derived from microdata, not a published figure.
  ideation: {<<: *derived, where: {indicator: [suicidal_ideation_past_year]}}
  plan:
    <<: *koweps
    where: {indicator: [suicide_plan_past_year]}
    caveat: Derived from 48 cases in the microdata. The variable's meaning is inferred from its position.
  attempt:
    <<: *koweps
    where: {indicator: [suicide_attempt_past_year]}
    caveat: Derived from 12 cases in the microdata.
  smoking.q2: {<<: *derived, where: {indicator: [current_smoking]}}
  drinking.q1:
    <<: *koweps
    where: {indicator: [drinks_alcohol]}
    caveat: Derived from microdata. The variable's meaning is inferred from its position.

US:
  birth:
    file: usa-published-rates.csv
    where: {indicator: [foreign_born], year: ["2023"]}
    source: American Community Survey 2023
    caveat: Second-hand. One rate for all ages, children included, so it is not age-standardized. It leaves out citizens born abroad.
  dis_self:
    file: usa-published-rates.csv
    where: {indicator: [disability], year: [2012-2016]}
    source: American Community Survey 2012–2016, by age
    caveat: Second-hand. The survey asks about six difficulties, not whether one "has a disability".
  orient:
    file: usa-published-rates.csv
    where: {indicator: [gay, lesbian, bisexual], year: ["2020"]}
    source: Gallup 2020
    caveat: Second-hand, and derived by adding three shares that may overlap. One rate for all adults, so it is not age-standardized.
  trans:
    file: usa-published-rates.csv
    where: {indicator: [transgender], year: ["2014"]}
    source: Williams Institute 2014, by age
    caveat: Second-hand, and old. Gallup's 2024 figure for all adults is about twice as high.
