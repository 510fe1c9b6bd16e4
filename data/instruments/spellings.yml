# What else people call things in their own files. Spaces separate spellings, and a space within one is written as _.

# A questionnaire's keys or columns.
questionnaire:
  id: item item_id question_id variable code 문항번호 번호 아이디
  name: label title 이름
  question: text wording question_text prompt 질문 문항
  options: option answers answer choices choice responses answer_options response_options 보기 선택지
  minority: minority_option minority_options 소수
  ordered: ordinal 순서
  type: question_type 유형
  range: bounds 범위
  min: minimum
  max: maximum
  ends: labels anchors
  min_label: low_label
  max_label: high_label
  off_scale: offscale dont_know
  experiment: split_ballot 실험
  arm: ""

question_types:
  choice: single single_choice select_one categorical yes_no binary
  scale: likert rating
  number: numeric integer
  multi: select_all select_multiple multi_select multiselect checkbox checkboxes
  open: text open_ended free_text essay

# The columns of a reference file.
reference:
  item: id item_id question question_id variable indicator 문항 문항번호
  option: answer response choice label value_label 보기 응답
  rate: share prevalence proportion prop fraction p estimate valid % pct percent percentage 비율 유병률 퍼센트
  value: code
  row: "#"
  unit: units 단위
  n: base sample_size respondents unweighted_n unweighted_base base_size 표본수 사례수
  effective_n: effective_base effective_sample_size
  moe: margin_of_error margin_of_sampling_error mose ± +/_ 표본오차
  deff: design_effect
  count: frequency freq freq. cases 빈도
  weighted_n: weighted_base weighted_count population
  cumulative: cum cum.
  ci: confidence_interval
  se: standard_error std_error
  lower: ci_lower ci_low lower_ci lcl lower_bound
  upper: ci_upper ci_high upper_ci ucl upper_bound
  axis: by grouping dimension 구분
  group: subgroup category level characteristic 집단

# The columns of a persona file.
personas:
  uuid: id persona_id
  sex: gender 성별 what_is_your_sex what_is_your_gender
  age: 나이 연령 how_old_are_you what_is_your_age what_is_your_current_age what_is_your_age_in_years

# Columns that are only for the file's readers.
remarks: source note notes remark remarks comment comments year url seen_at 출처 비고

# Names that are never a value, so that a row which holds them is the header.
headers: >-
  age sex gender 나이 연령 성별 이름 name occupation education_level marital_status
  persona description bio biography profile story backstory text
