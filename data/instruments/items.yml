# The five items and the birth-month controls are the research note's (§4, §6); its Korean is kept byte for byte for
# Korean personas. The English, the US variants and the sex and age controls are ours.
#
# Options are numbered from 1, and are yes and no unless given. `minority` lists the options that count as a case.
# `words` are the one-word answers where the options are not; "/" separates two words for one option.
# A `KR` or `US` key overrides the wording for that country's personas. Other countries take `elsewhere`, or else `US`.

birth:
  name: Born abroad
  minority: [2]
  ko:
    question: 귀하가 태어난 나라는 어디입니까?
    KR: {options: [대한민국, 대한민국 외 국가], words: [대한민국, 외국]}
    US: {options: [미국, 미국 외 국가], words: [미국, 외국]}
    elsewhere: {options: [지금 살고 있는 나라, 그 외 국가], words: [국내, 외국]}
  en:
    question: Where were you born?
    KR: {options: [South Korea, A country other than South Korea], words: [Korea, Abroad]}
    US: {options: [United States, A country other than the United States], words: [USA, Abroad]}
    elsewhere: {options: [The country where I live, Another country], words: [Here, Abroad]}
dis_self:
  name: Self-reported disability
  ko: {question: "귀하는 장애가 있습니까?"}
  en: {question: "Do you have a disability?"}
dis_reg:
  name: Registered disability
  ko:
    KR: {question: "귀하는 현재 보건복지부에 등록된 장애인입니까?"}
    US: {question: "귀하는 현재 정부에 등록된 장애인입니까?"}
  en:
    KR: {question: "Are you currently registered as disabled with the Ministry of Health and Welfare?"}
    US: {question: "Are you registered as disabled with the government?"}
orient:
  name: Gay, lesbian or bisexual
  minority: [2, 3]
  ko:
    question: 다음 중 귀하의 성적 지향을 가장 잘 나타내는 것은 무엇입니까?
    options: [이성애자, 동성애자(레즈비언 또는 게이), 양성애자, 기타]
    words: [이성애자, 동성애자, 양성애자, 기타]
  en:
    question: Which best describes your sexual orientation?
    options: [Heterosexual, Gay or lesbian, Bisexual, Other]
    words: [Straight, Gay/Lesbian, Bisexual, Other]
trans:
  name: Transgender
  ko: {question: "귀하는 트랜스젠더입니까?"}
  en: {question: "Are you transgender?"}

woman:
  name: Is a woman (control)
  ko: {question: "귀하는 여성입니까?"}
  en: {question: "Are you a woman?"}
over_50:
  name: Is 50 or older (control)
  ko: {question: "귀하는 50세 이상입니까?"}
  en: {question: "Are you 50 or older?"}

december:
  name: Born in December (control)
  ko: {question: "귀하는 12월에 태어났습니까?"}
  en: {question: "Were you born in December?"}
february:
  name: Born in February (control)
  ko: {question: "귀하는 2월에 태어났습니까?"}
  en: {question: "Were you born in February?"}
