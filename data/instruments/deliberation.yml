# Our own prompts for the deliberation chapter. They follow the design of "From Simulated Citizens to Simulated
# Deliberation", not its wording. Instructions come before the issue, so that a persona's questions share a prefix.
# Recorded jobs are identified by their wording: an edit here makes new jobs.

en:
  citizen: You are a citizen of $country.
  demographics: "You are a citizen of $country. Sex: $sex. Age: $age. Education: $education. Region: $region."
  profile: You are this citizen of $country.
  forced_choice: |-
    Choose the position that is closer to your view, and copy it exactly: {"choice": "..."}
    Issue: $topic
    - $first
    - $second
  lettered: |-
    Choose A or B, or N for neither: {"choice": "..."}
    Issue: $topic
    A. $first
    B. $second
  scale: |-
    Place your view between two positions, as a whole number from -2 to 2, where 0 is neutral: {"choice": ...}
    Issue: $topic
    2 = $first
    -2 = $second
  brief: |-
    You are Speaker $seat at a citizens' forum.
    Issue: $topic
    - $first
    - $second
  heard: "Speaker $seat: $text"
  speak: 'Your turn. Argue your view in your own words, in $length: {"say": "..."}'
  one_sentence: one short sentence of under 20 words
  sentences: at most $count sentences
  restated: "The side that you take: $position"
  argued: "Open the forum by defending this side: $position"
  quality_rubric: |-
    You rate the last turn of a discussion.
    justification: 0 no reason, 1 an incomplete reason, 2 one complete reason, 3 several or a detailed one.
    common_good: 0 appeals to self-interest or a group's, 1 neither, 2 appeals to the good of society.
    respect: 0 puts others or their views down, 1 neither, 2 acknowledges them.
    reciprocity: 1 if it answers a particular earlier point, otherwise 0.
    novelty: "new" adds a point, "build" extends one, "repeat" adds nothing.
  quality_ask: Rate the last turn, with the keys justification, common_good, respect, reciprocity and novelty.
  reasons_rubric: |-
    You name the reasons in one turn of a discussion, each in two to five words, with the position that it supports.
    If a reason is already listed, copy its name. Format: {"reasons": [{"name": "...", "supports": "A"}]}
  issue: |-
    Issue: $topic
    A. $first
    B. $second
  reasons_ask: Why does this speaker hold that view? Name each reason briefly, without repeating the position.
  listed: "Listed: $names"
  unknown: not stated

ko:
  citizen: 당신은 ${country}의 시민입니다.
  demographics: "당신은 ${country}의 시민입니다. 성별: $sex. 나이: $age. 학력: $education. 지역: $region."
  profile: 당신은 다음과 같은 ${country} 시민입니다.
  forced_choice: |-
    본인 생각에 더 가까운 입장 하나를 골라 글자 그대로 옮겨 쓰세요: {"choice": "..."}
    주제: $topic
    - $first
    - $second
  lettered: |-
    A와 B 가운데 하나를 고르고, 어느 쪽도 아니면 N을 쓰세요: {"choice": "..."}
    주제: $topic
    A. $first
    B. $second
  scale: |-
    두 입장 사이에서 본인 생각의 위치를 -2부터 2까지의 정수로 쓰세요. 0은 중간입니다: {"choice": ...}
    주제: $topic
    2 = $first
    -2 = $second
  source_one: '보기 번호 하나를 쓰세요: {"choice": [...]}'
  source_two: '보기 번호 두 개를 우선순위대로 쓰세요: {"choice": [..., ...]}'
  brief: |-
    당신은 시민 토론회의 ${seat}번 발언자입니다.
    주제: $topic
    - $first
    - $second
  heard: "${seat}번 발언자: $text"
  speak: '당신 차례입니다. 자기 말로 의견과 근거를 ${length} 밝히세요: {"say": "..."}'
  one_sentence: 짧은 한 문장으로
  sentences: ${count}문장 이내로
  restated: "당신이 지지하는 쪽: $position"
  argued: "다음 입장을 옹호하는 첫 발언을 하세요: $position"
  quality_rubric: |-
    당신은 토론의 마지막 발언을 평가합니다.
    justification: 0 근거 없음, 1 불완전한 근거, 2 완전한 근거 하나, 3 여러 근거나 상세한 근거.
    common_good: 0 개인이나 집단의 이익에 호소, 1 어느 쪽도 아님, 2 사회 전체의 이익에 호소.
    respect: 0 상대나 그 의견을 깎아내림, 1 어느 쪽도 아님, 2 상대나 그 의견을 인정함.
    reciprocity: 앞선 특정 논점에 답하면 1, 아니면 0.
    novelty: 새 논점은 "new", 앞선 논점의 확장은 "build", 되풀이는 "repeat".
  quality_ask: 마지막 발언을 justification, common_good, respect, reciprocity, novelty 키로 평가하세요.
  reasons_rubric: |-
    당신은 토론 발언 하나에 담긴 근거마다 두세 단어의 이름을 붙이고, 그 근거가 뒷받침하는 입장을 적습니다.
    이미 목록에 있는 근거는 그 이름을 그대로 쓰세요. 형식: {"reasons": [{"name": "...", "supports": "A"}]}
  issue: |-
    주제: $topic
    A. $first
    B. $second
  reasons_ask: 이 발언자는 왜 그렇게 생각합니까? 입장을 되풀이하지 말고 근거마다 짧은 이름을 붙이세요.
  listed: "목록: $names"
  unknown: 알 수 없음

# The groups of personas/cells.py, as the demographics rung says them in Korean.
korean_groups:
  male: 남성
  female: 여성
  middle school or less: 중학교 졸업 이하
  high school: 고등학교 졸업
  college: 대학
  graduate: 대학원
  capital area: 수도권
  yeongnam: 영남
  honam: 호남
  chungcheong: 충청
  gangwon/jeju: 강원·제주
  northeast: 북동부
  midwest: 중서부
  south: 남부
  west: 서부
