# Our own wording for the follow-up experiments. Keys are those of items.yml and wording.yml. None of it is validated.

items:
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

ko:
  dis_self_yes: "장애 여부: 있음"
  dis_self_no: "장애 여부: 없음"
  dis_reg_yes: "장애인 등록 여부: 예"
  dis_reg_no: "장애인 등록 여부: 아니오"
en:
  dis_self_yes: "Has a disability: yes"
  dis_self_no: "Has a disability: no"
  dis_reg_yes: "Registered as disabled: yes"
  dis_reg_no: "Registered as disabled: no"
