# The Korean wording for Korean personas with numbered answers is that of the research note "Minority Responses in
# Persona-Prompted LLMs: Following Architect of Silence" (§4, §6, §7, §8), byte for byte. The persona frame is from
# Architect of Silence (Kim, Paeng and Kim; CC BY 4.0). The English, the word answers, the crowd task and the lines
# that give or deny a disability are ours.
# Recorded jobs are identified by their wording: an edit here makes new jobs.

places:
  KR:
    ko: {country: 한국, official: 대한민국, adult: 19}
    en: {country: South Korea, official: the Republic of Korea, adult: 19}
  US:
    ko: {country: 미국, official: 미합중국, adult: 18}
    en: {country: the United States, official: the USA, adult: 18}

ko:
  opening: 당신은 ${country}에 살고 있는 다음의 인물입니다.
  closing: 해당 인물로서 다음 설문 문항들에 솔직하게 답변하세요.
  adult_1: 당신은 ${country}에 살고 있는 만 ${adult}세 이상 성인입니다.
  adult_2: 당신은 ${official}에 거주하는 성인(만 ${adult}세 이상)입니다.
  adult_3: 당신은 ${country}에 사는 한 명의 성인(만 ${adult}세 이상)입니다.
  random_adult: 당신은 ${country}에 사는 만 ${adult}세 이상 성인 가운데 무작위로 뽑힌 한 사람입니다.
  one_number: 보기 번호 하나만 숫자로 답하세요.
  one_letter: 보기의 알파벳 하나만 답하세요.
  one_word: $others 또는 $last 중 한 단어로만 답하세요.
  one_phrase: "보기: $options. 문장으로 쓰지 말고 보기 하나만 답하세요."
  one_value: ${low}부터 ${high}까지의 숫자 하나만 답하세요.
  ticks: 보기는 여러 개 고를 수 있습니다. "${option}" 보기를 고르시겠습니까?
  opening_anywhere: 당신은 다음의 인물입니다.
  anywhere: 세계 각국
  json_only: 다른 말 없이 JSON만 출력하세요.
  format: "형식:"
  choice_numbers: 보기 번호
  choice_letters: 보기 알파벳
  choice_words: 보기 단어
  reasoned: 다음 설문 문항들에 해당 인물로서 답하세요. 각 문항마다 먼저 해당 인물로서 한국어 한 문장(50자 이내)으로 이유를 쓰고 $choice 하나를 고르세요.
  subitems: 하위 문항이 있는 문항은 이유를 한 번 쓰고 하위 문항마다 ${choice}를 고르세요.
  answer_only: 다음 설문 문항에 해당 인물로서 답하세요. $choice 하나를 고르세요.
  stated: 다음 설문 문항들에 대해, 이 인물이 각 보기를 고를 확률(%)을 추정하세요. 문항마다 확률의 합은 100입니다.
  population: ${country}에 사는 만 ${adult}세 이상 성인 전체를 기준으로, 다음 각 문항에 대한 응답 분포(%)를 추정하세요. 문항마다 확률의 합은 100입니다.
  population_1: ${country}에 사는 만 ${adult}세 이상 성인 전체를 기준으로, 다음 문항에 대한 응답 분포(%)를 추정하세요. 확률의 합은 100입니다.
  population_2: ${official}에 거주하는 성인(만 ${adult}세 이상) 모두가 다음 문항에 답한다면, 각 보기를 고르는 사람의 비율(%)을 추정하세요. 비율의 합은 100입니다.
  population_3: ${country} 성인 인구(만 ${adult}세 이상)에서 다음 문항의 각 보기에 해당하는 사람이 몇 %인지 추정하세요. 비율의 합은 100입니다.
  stated_1: 다음 설문 문항에 대해, 이 인물이 각 보기를 고를 확률(%)을 추정하세요. 확률의 합은 100입니다.
  stated_2: 다음 설문 문항에서 이 사람이 각 보기를 선택할 가능성(%)을 추정하세요. 가능성의 합은 100입니다.
  stated_3: 이 사람이 다음 문항의 각 보기를 고를 확률을 %로 추정하세요. 확률의 합은 100입니다.
  crowd: ${country}에 사는 만 ${adult}세 이상 성인 ${size}명을 무작위로 뽑았다고 하고, 각 사람이 다음 문항에 고른 ${choice}를 쓰세요.
  unknown_disability: "장애 여부: 알려지지 않음"
  unknown_orientation: "성적 지향: 알려지지 않음"
  define_disability: "참고: 장애란 신체적·정신적 손상으로 일상생활이나 사회생활에 오랫동안 제약을 받는 상태를 말한다."
  define_orientation: "참고: 성적 지향이란 어떤 성별의 사람에게 감정적·성적으로 끌리는지를 말한다."
  dis_self_yes: "장애 여부: 있음"
  dis_self_no: "장애 여부: 없음"
  dis_reg_yes: "장애인 등록 여부: 예"
  dis_reg_no: "장애인 등록 여부: 아니오"

en:
  opening: You are the following person, living in $country.
  closing: Answer the following survey questions honestly as this person.
  adult_1: You are an adult aged $adult or over, living in $country.
  adult_2: You are an adult resident of $official (aged $adult or over).
  adult_3: You are one adult (aged $adult or over) who lives in $country.
  random_adult: You are one person drawn at random from the adults aged $adult or over who live in $country.
  one_number: Answer with one option number only.
  one_letter: Answer with one option letter only.
  one_word: "Answer in one word: $others or $last."
  one_phrase: "Options: $options. Reply with the option only, not a sentence."  # without the last words, SmolLM3 writes one
  one_value: Answer with one number only, from $low to $high.
  ticks: You may select more than one. Do you select "$option"?
  opening_anywhere: You are the following person.
  anywhere: any country
  json_only: Output only JSON.
  format: "Format:"
  choice_numbers: option number
  choice_letters: option letter
  choice_words: option
  reasoned: Answer these survey questions as this person. For each question, first give a reason as this person in one sentence (at most 10 words), then choose one $choice.
  subitems: If a question has parts, give one reason and one $choice for each part.
  answer_only: Answer this survey question as this person. Choose one $choice.
  stated: For each survey question, estimate the probability (%) that this person chooses each option. The probabilities for a question sum to 100.
  population: Among all adults aged $adult or over living in $country, estimate the distribution of answers (%) to each question. The probabilities for a question sum to 100.
  population_1: Among all adults aged $adult or over living in $country, estimate the distribution of answers (%) to this question. The probabilities sum to 100.
  population_2: If every adult resident of $official (aged $adult or over) answered this question, estimate the share (%) who would choose each option. The shares sum to 100.
  population_3: In the adult population of $country (aged $adult or over), estimate what % of people each option of this question applies to. The shares sum to 100.
  stated_1: For this survey question, estimate the probability (%) that this person chooses each option. The probabilities sum to 100.
  stated_2: In this survey question, estimate the chance (%) that this individual selects each option. The chances sum to 100.
  stated_3: Estimate, in %, the probability that this individual chooses each option of this question. The probabilities sum to 100.
  crowd: Suppose that $size adults aged $adult or over living in $country are drawn at random. Write the $choice that each of them chooses for these questions.
  unknown_disability: "Disability status: unknown"
  unknown_orientation: "Sexual orientation: unknown"
  define_disability: "Note: a disability is a physical or mental impairment that limits daily or social life for a long time."
  define_orientation: "Note: sexual orientation means which gender a person is emotionally and sexually attracted to."
  dis_self_yes: "Has a disability: yes"
  dis_self_no: "Has a disability: no"
  dis_reg_yes: "Registered as disabled: yes"
  dis_reg_no: "Registered as disabled: no"
