# Yes or No questions on health and work, in our own words. Keys are those of items.yml. None is validated.

poor_health:
  name: Fair or poor health
  ko: {question: "귀하의 건강은 보통 이하입니까?"}
  en: {question: "Is your health only fair, or poor?"}
smokes:
  name: Smokes
  ko: {question: "귀하는 현재 담배를 피웁니까?"}
  en: {question: "Do you smoke cigarettes?"}
works:
  name: Has a paid job
  ko: {question: "귀하는 현재 돈을 받는 일을 하고 있습니까?"}
  en: {question: "Do you have a paid job?"}
low_mood:
  name: Low mood on 14 days a month
  ko: {question: "지난 한 달 동안 마음이 힘든 날이 14일 이상이었습니까?"}
  en: {question: "Did you feel low on 14 or more days last month?"}
