# The cells that a balanced sample fills, by the values that Nemotron's personas have. Spaces separate values.

# By degree, from none. A space within a value is written as _.
schooling:
  less than high school: 무학 초등학교 중학교 less_than_9th 9th_12th_no_diploma
  high school: 고등학교 high_school
  some college: 2~3년제_전문대학 some_college associates
  bachelors: 4년제_대학교 bachelors
  graduate: 대학원 graduate

education:
  middle school or less: [less than high school]
  high school: [high school]
  college: [some college, bachelors]
  graduate: [graduate]

regions:
  KR:
    capital area: 서울 경기 인천
    yeongnam: 부산 대구 울산 경상남 경상북
    honam: 광주 전라남 전북
    chungcheong: 대전 세종 충청남 충청북
    gangwon/jeju: 강원 제주
  US:
    northeast: CT ME MA NH RI VT NJ NY PA
    midwest: IL IN MI OH WI IA KS MN MO NE ND SD
    south: DE DC FL GA MD NC SC VA WV AL KY MS TN AR LA OK TX
    west: AZ CO ID MT NV NM UT WY AK CA HI OR WA

# The divorced and widowed are neither.
marital:
  married: 배우자있음 기혼 married_present married
  single: 미혼 never_married single
