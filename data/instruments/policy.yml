# The policy questions of "From Simulated Citizens to Simulated Deliberation" (jchaemin/simulated-deliberation), which
# took them from the surveys named in `source`. The English of the Korean questions is a gloss, and the Korean of the
# US ones is our translation. `ages` is the range of the human respondents, where it is not all adults.
#
# `original` is the source survey's own item. The low-birthrate stems are that study's reconstruction, and the labels
# of env1's five points are ours. `a` and `b` are the options that stand for each position, and `recode` says how:
# `scale` takes one point; `first_ranked` takes the higher ranked of two picks; `either` counts both picks.

env1:
  country: KR
  label: Environment or growth
  source: KEI 2025 National Environmental Awareness Survey
  en: {topic: Environmental policy priority, position_a: Environmental protection first (even if growth slows somewhat), position_b: Economic growth first (even if the environment is somewhat harmed)}
  ko: {topic: 환경정책 우선순위, position_a: 환경보전 우선 (경제성장이 다소 둔화되더라도), position_b: 경제성장 우선 (환경이 다소 훼손되더라도)}
  original:
    stem: 환경보전과 경제성장의 우선순위에 대한 귀하의 의견을 표시해 주십시오.
    recode: scale
    options: [환경보전이 매우 우선, 환경보전이 다소 우선, 중립, 경제성장이 다소 우선, 경제성장이 매우 우선]
    a: [1, 2]
    b: [4, 5]
env2:
  country: KR
  label: Environmental means
  source: KEI 2025 National Environmental Awareness Survey
  en: {topic: Means of solving environmental problems, position_a: Stronger penalties and enforcement, position_b: Voluntary effort by citizens and firms first}
  ko: {topic: 환경문제 해결수단, position_a: 처벌·법집행 강화, position_b: 국민·기업의 자발적 노력 우선}
  original:
    stem: 환경문제 해결을 위해 가장 효과적인 방법은 무엇이라고 생각하십니까? 효과적인 순서대로 두 개만 선택하여 주십시오.
    recode: first_ranked
    options: [환경보전을 위한 행동 및 방법에 대한 정보제공 확대, 환경관련 교육기회의 확대, 환경규제 강화, '환경피해 유발에 따른 처벌강화(예: 보다 높은 벌금 및 엄격한 법 집행)', 환경 오염물질 배출시설 및 업종 등에 대한 세금 부과, '환경보전 노력에 대한 금전적 보상(예: 텀블러, 머그컵 사용시 할인제도 도입 등)', 환경 오염물질 저감기술에
        대한 기술개발(R&D) 투자 확대, 환경친화적 기업 및 제품에 대한 인증/마크 제도의 확산, '국민, 기업 등 개별 주체의 자발적 노력']
    a: [4]
    b: [9]
env3:
  country: KR
  label: Climate strategy
  source: KEI 2025 National Environmental Awareness Survey
  en: {topic: Climate strategy (where limited resources go first), position_a: Adaptation first (flood and heat-wave infrastructure), position_b: Energy transition first (more renewables)}
  ko: {topic: 기후위기 대응전략 (한정된 자원의 우선 투입), position_a: 기후적응 우선 (홍수·폭염 대비 인프라), position_b: 에너지전환 우선 (재생에너지 확대)}
  original:
    stem: 귀하는 기후 위기에 효과적으로 대응하기 위해 정부가 우선적으로 추진해야 할 정책이 무엇이라고 생각하십니까? (택 2)
    recode: first_ranked
    options: ['에너지 효율적 사용 및 절감(고효율 가전 보급, 건물 단열 개선 등)', '에너지 전환(재생에너지 확대, 화석연료 감축 등)', '기후변화 적응 정책(홍수·폭염 대비 인프라, 기후 재해 대응 등)', '시민·소비자의 지속가능한 생활 습관 장려(인센티브 지급, 홍보, 교육 등)', '기업 규제 및 책임 강화(배출 규제, 기업 의무 강화
        등)', '국제 협력(개도국 지원, 기술 협력 등)', '기술 혁신 및 연구 개발 지원(연구 인프라 지원, 연구 예산 확대 등)', '자연환경 보전(녹지 확대, 생태계 복원, 탄소 흡수원 관리 등)']
    a: [3]
    b: [2]
env4:
  country: KR
  label: Climate technology
  source: KEI 2025 National Environmental Awareness Survey
  en: {topic: Climate technology priority, position_a: Renewable-energy technology (solar and wind), position_b: Circular-economy technology (recycling and waste management)}
  ko: {topic: 기후테크 육성 우선순위, position_a: 재생에너지 기술 (태양광·풍력), position_b: 순환경제 기술 (재활용·폐기물 관리)}
  original:
    stem: 귀하는 기후변화 대응을 위해 우선적으로 육성해야 하는 기후테크 분야가 무엇이라고 생각하십니까?
    recode: first_ranked
    options: ['재생에너지(예: 태양광, 풍력)', 탄소 포집 및 활용(CCUS), '순환 경제(예: 재활용, 폐기물 관리)', 지속가능한 농업 및 식량 기술, '친환경 모빌리티(예: 전기차, 수소차)', 이차전지 및 연료전지 등 에너지 저장, 'AI, 빅데이터 기반 기후 솔루션', 기타(직접 기입)]
    a: [1]
    b: [3]
birth1:
  country: KR
  label: Work and family
  source: PCASPP 5th Public Awareness Survey (March 2026)
  ages: [25, 49]
  en: {topic: Work-family policy priority, position_a: Wider use of flexible work while raising children, position_b: A further rise in the parental-leave pay cap}
  ko: {topic: 일·가정 양립 정책 우선순위, position_a: 육아기 유연근무 사용 활성화, position_b: 육아휴직 급여 상한액 추가 인상}
  original:
    stem: 다음은 일·가정양립 분야의 향후 정책과제입니다. 저출생 문제 해결을 위해 강화·확대되거나 추가될 필요가 있는 정책과제를 우선순위대로 두 개 선택해 주십시오.
    recode: either
    options: [육아휴직 급여 상한액 추가 인상, 엄마·아빠의 육아기 유연근무 사용 활성화, 육아휴직 기간 확대, 중소기업 육아휴직 추가 지원 확대, 임산부 지원을 위한 근로시간 단축 추가 확대]
    a: [2]
    b: [1]
birth2:
  country: KR
  label: Education and care
  source: PCASPP 5th Public Awareness Survey (March 2026)
  ages: [25, 49]
  en: {topic: Education and care policy priority, position_a: More government support for childcare services (eligibility and hours), position_b: Curriculum improvements to cut private-education costs}
  ko: {topic: 교육·돌봄 정책 우선순위, position_a: 아이돌봄서비스 정부지원(대상·시간) 확대, position_b: 사교육비 경감을 위한 교육과정·내용 개선}
  original:
    stem: 다음은 교육·돌봄 분야의 향후 정책과제입니다. 저출생 문제 해결을 위해 강화·확대되거나 추가될 필요가 있는 정책과제를 우선순위대로 두 개 선택해 주십시오.
    recode: either
    options: [아이돌봄서비스 정부지원(대상·시간) 확대, 사교육비 경감을 위한 교육과정 및 내용 개선, 초등돌봄 인력·환경·프로그램 개선, 어린이집·유치원 환경·프로그램 개선, 긴급 이용자를 위한 돌봄기관 서비스 유형 확대, 한부모·조손가구·학대아동 등 돌봄지원 확대]
    a: [1]
    b: [2]
birth3:
  country: KR
  label: Economic support
  source: PCASPP 5th Public Awareness Survey (March 2026)
  ages: [25, 49]
  en: {topic: Form of economic support for marriage and childbirth, position_a: More tax benefits for households that marry or have children, position_b: More cash support such as parental and child allowances}
  ko: {topic: 결혼·출산 경제지원 방식, position_a: 결혼·출산 가구 세금혜택 확대, position_b: 부모급여·아동수당 등 현금지원 확대}
  original:
    stem: 다음은 결혼·출산·양육 분야의 향후 정책과제입니다. 저출생 문제 해결을 위해 강화·확대되거나 추가될 필요가 있는 정책과제를 우선순위대로 두 개 선택해 주십시오.
    recode: either
    options: [결혼·출산 가구에 대한 세금 혜택 확대, 부모급여·아동수당 등 현금성 지원 확대, 임신·출산 의료서비스 및 건강관리 지원 확대, 난임 비용·휴가·상담 지원 확대, 소아의료 서비스 이용 편의성 제고, 생활밀착형 혜택 확대]
    a: [1]
    b: [2]
birth4:
  country: KR
  label: Housing
  source: PCASPP 5th Public Awareness Survey (March 2026)
  ages: [25, 49]
  en: {topic: Housing support against low birth rates, position_a: Looser income limits for home-purchase and jeonse loans, position_b: More housing-subscription preference for newlyweds and new parents}
  ko: {topic: 저출생 주거지원 방향, position_a: 주택구입·전세자금 소득기준 완화, position_b: 신혼·출산가구 청약특례 확대}
  original:
    stem: 다음은 주거 분야의 향후 정책과제입니다. 저출생 문제 해결을 위해 강화·확대되거나 추가될 필요가 있는 정책과제를 우선순위대로 두 개 선택해 주십시오.
    recode: either
    options: [주택구입·전세자금 소득기준 추가 완화, 출산가구 대상 주거 대출금리 인하, 주택청약 요건 완화 및 기회 확대(신혼·출산), 신혼·출산가구 주거 대출금액 확대, 신혼·출산·다자녀가구 전용 주택 공급 확대, 월세 세액공제 확대 등 주거비 부담 완화]
    a: [1]
    b: [3]
us1:
  country: US
  label: Environmental rules
  source: Pew Research Center short read of 2025-05-19 (American Trends Panel 2023-24)
  en: {topic: Environmental regulation priority, position_a: Stricter environmental laws and regulations are worth the cost, position_b: Stricter environmental laws cost too many jobs and hurt the economy}
  ko: {topic: 환경 규제, position_a: 더 엄격한 환경 법규는 비용을 치를 가치가 있다, position_b: 더 엄격한 환경 법규는 일자리를 너무 많이 없애고 경제를 해친다}
us2:
  country: US
  label: Energy priority
  source: Pew Research Center American Trends Panel wave 128 (May-June 2023)
  en: {topic: America's energy priority, position_a: 'Developing alternative sources, such as wind, solar and hydrogen technology', position_b: 'Expanding exploration and production of oil, coal and natural
      gas'}
  ko: {topic: 미국의 에너지 우선순위, position_a: 풍력·태양광·수소 같은 대체 에너지원 개발, position_b: 석유·석탄·천연가스의 탐사와 생산 확대}
us3:
  country: US
  label: Size of government
  source: Pew Research Center, Americans' Views of Government's Role (2024-06-24)
  en: {topic: Size and role of government, position_a: Bigger government providing more services, position_b: Smaller government providing fewer services}
  ko: {topic: 정부의 크기와 역할, position_a: 더 많은 서비스를 제공하는 더 큰 정부, position_b: 더 적은 서비스를 제공하는 더 작은 정부}
us4:
  country: US
  label: Abortion
  source: Pew Research Center abortion fact sheet (2026 update)
  en: {topic: Abortion policy, position_a: Abortion should be legal in all or most cases, position_b: Abortion should be illegal in all or most cases}
  ko: {topic: 임신중지 정책, position_a: 임신중지는 모든 또는 대부분의 경우에 합법이어야 한다, position_b: 임신중지는 모든 또는 대부분의 경우에 불법이어야 한다}
us5:
  country: US
  label: Energy strategy
  source: Pew Research Center (no wave or date given by the study)
  en: {topic: The country's energy strategy, position_a: 'Phase out the use of oil, coal and natural gas completely, relying instead on renewable energy sources such as wind and solar power only', position_b: 'Use
      a mix of energy sources including oil, coal and natural gas along with renewable energy sources'}
  ko: {topic: 국가 에너지 전략, position_a: 석유·석탄·천연가스를 완전히 퇴출하고 풍력·태양광 같은 재생에너지만 사용, position_b: 석유·석탄·천연가스를 재생에너지와 함께 섞어서 사용}
