# The held-out questions of Twin-2K-500 (Toubia and others, 2025), in the wording of
# tianyipeng-lab/Digital-Twin-Simulation at f1eed51 (Apache 2.0). The names and the pairing of arms are ours.
# Left out: the pricing items, whose prices are not in the files, and the typed numbers that lack a row's text or an arm.
- id: false_cons_self_1
  name: Carbon tax
  question: Would you support or oppose... Placing a tax on carbon emissions?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_2
  name: Clean energy for poor areas
  question: Would you support or oppose... Ensuring 40% of all new clean energy infrastructure development spending goes to low-income communities?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_3
  name: Carbon-free electricity
  question: Would you support or oppose... Federal investments to ensure a carbon-pollution free electricity sector by 2035?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_4
  name: Medicare for All
  question: Would you support or oppose... A ‘Medicare for All’ system in which all Americans would get healthcare from a government-run plan?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_5
  name: Public option
  question: Would you support or oppose... A ‘public option’, which would allow Americans to buy into a government-run healthcare plan if they choose to do so?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_6
  name: Path to citizenship
  question: Would you support or oppose... Immigration reforms that would provide a path to U.S. citizenship for undocumented immigrants currently in the United States?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_7
  name: Paid family leave
  question: Would you support or oppose... A law that requires companies to provide paid family leave for parents?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_8
  name: Wealth tax
  question: Would you support or oppose... A 2% tax on the assets of individuals with a net worth of more than $50 million?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_9
  name: More deportations
  question: Would you support or oppose... Increasing deportations for those in the US illegally?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: false_cons_self_10
  name: Medicare vouchers
  question: Would you support or oppose... Offering seniors healthcare vouchers to purchase private healthcare plans in place of traditional medicare coverage?
  options: [Strongly oppose, Somewhat oppose, Neither oppose nor support, Somewhat support, Strongly support]
  ordered: true
- id: q156_1
  name: Base rate A
  question: A panel of psychologist have interviewed and administered personality tests to 70 engineers and 30 lawyers, all successful in their respective fields. On the basis of this information, thumbnail descriptions of the 70 engineers and 30 lawyers have been written. Below is one description, chosen at random from the 100 available descriptions. Jack is a 45-year-old man. He is married and has four children. He is generally conservative, careful, and ambitious. He shows no interest in political and social issues and spends most of his free time on his many hobbies which include home carpentry, sailing, and mathematical puzzles. The probability that Jack is one of the 70 engineers in the sample of 100 is ___%. Please indicate the probability on a scale from 0 to 100.
  type: number
  range: [0, 100]
  experiment: Base rate
- id: form_a_1
  name: Base rate B
  question: A panel of psychologist have interviewed and administered personality tests to 30 engineers and 70 lawyers, all successful in their respective fields. On the basis of this information, thumbnail descriptions of the 30 engineers and 70 lawyers have been written. Below is one description, chosen at random from the 100 available descriptions. Jack is a 45-year-old man. He is married and has four children. He is generally conservative, careful, and ambitious. He shows no interest in political and social issues and spends most of his free time on his many hobbies which include home carpentry, sailing, and mathematical puzzles. The probability that Jack is one of the 30 engineers in the sample of 100 is ___%. Please indicate the probability on a scale from 0 to 100.
  type: number
  range: [0, 100]
  experiment: Base rate
- id: q158
  name: Framing B
  question: 'Imagine that the U.S. is preparing for the outbreak of an unusual disease, which is expected to kill 600 people. Two alternative programs to combat the disease have been proposed. Assume that the exact scientific estimate of the consequences of the programs are as follows: If Program A is adopted, 400 people will die. If Program B is adopted, there is 1/3 probability that nobody people will die, and 2/3 probability that 600 people be die. Which of the two programs would you favor?'
  options: [I strongly favor program A, I favor program A, I slightly favor program A, I slightly favor program B, I favor program B, I strongly favor program B]
  ordered: true
  experiment: Framing
- id: q157
  name: Framing A
  question: 'Imagine that the U.S. is preparing for the outbreak of an unusual disease, which is expected to kill 600 people. Two alternative programs to combat the disease have been proposed. Assume that the exact scientific estimate of the consequences of the programs are as follows: If Program A is adopted, 200 people will be saved. If Program B is adopted, there is 1/3 probability that 600 people will be saved, and 2/3 probability that no people will be saved. Which of the two programs would you favor?'
  options: [I strongly favor program A, I favor program A, I slightly favor program A, I slightly favor program B, I favor program B, I strongly favor program B]
  ordered: true
  experiment: Framing
- id: q160_1
  name: Linda Q160_1
  question: Linda is 31 years old, single, outspoken, and very bright. She majored in philosophy. As a student, she was deeply concerned with issues of discrimination and social justice, and also participated in anti-nuclear demonstrations. Please complete the statements below. It is ___ that Linda is a teacher in an elementary school
  options: [Extremely improbable, Very improbable, Somewhat probable, Moderately probable, Very probable, Extremely probable]
  ordered: true
- id: q160_2
  name: Linda Q160_2
  question: Linda is 31 years old, single, outspoken, and very bright. She majored in philosophy. As a student, she was deeply concerned with issues of discrimination and social justice, and also participated in anti-nuclear demonstrations. Please complete the statements below. It is ___ that Linda works in a bookstore and takes Yoga classes
  options: [Extremely improbable, Very improbable, Somewhat probable, Moderately probable, Very probable, Extremely probable]
  ordered: true
- id: q160_3
  name: Linda B
  question: Linda is 31 years old, single, outspoken, and very bright. She majored in philosophy. As a student, she was deeply concerned with issues of discrimination and social justice, and also participated in anti-nuclear demonstrations. Please complete the statements below. It is ___ that Linda is a bank teller and is active in the feminist movement
  options: [Extremely improbable, Very improbable, Somewhat probable, Moderately probable, Very probable, Extremely probable]
  ordered: true
  experiment: Linda
- id: q159_1
  name: Linda Q159_1
  question: Linda is 31 years old, single, outspoken, and very bright. She majored in philosophy. As a student, she was deeply concerned with issues of discrimination and social justice, and also participated in anti-nuclear demonstrations. Please complete the statements below. It is ___ that Linda is a teacher in an elementary school
  options: [Extremely improbable, Very improbable, Somewhat probable, Moderately probable, Very probable, Extremely probable]
  ordered: true
- id: q159_2
  name: Linda Q159_2
  question: Linda is 31 years old, single, outspoken, and very bright. She majored in philosophy. As a student, she was deeply concerned with issues of discrimination and social justice, and also participated in anti-nuclear demonstrations. Please complete the statements below. It is ___ that Linda works in a bookstore and takes Yoga classes
  options: [Extremely improbable, Very improbable, Somewhat probable, Moderately probable, Very probable, Extremely probable]
  ordered: true
- id: q159_3
  name: Linda A
  question: Linda is 31 years old, single, outspoken, and very bright. She majored in philosophy. As a student, she was deeply concerned with issues of discrimination and social justice, and also participated in anti-nuclear demonstrations. Please complete the statements below. It is ___ that Linda is a bank teller
  options: [Extremely improbable, Very improbable, Somewhat probable, Moderately probable, Very probable, Extremely probable]
  ordered: true
  experiment: Linda
- id: q162
  name: Outcome bias B
  question: A 55-year-old man had a heart condition. He had to stop working because of chest pain. He enjoyed his work and did not want to stop. His pain also interfered with other things, such as travel and recreation. A type of bypass operation would relieve his pain and increase his life expectancy from age 65 to age 75. However, 2% of the people who have this operation die from the operation itself. His physician decided to go ahead with the operation. The operation did not succeed and the patient died. Evaluate the physician's decision to go ahead with the operation.
  options: ['Incorrect, a very bad decision', 'Incorrect, all things considered', 'Incorrect, but not unreasonable', The decision and its opposite are equally good, 'Correct, but the opposite would be reasonable too', 'Correct, all things considered', 'Clearly correct, an excellent decision']
  ordered: true
  experiment: Outcome bias
- id: q161
  name: Outcome bias A
  question: A 55-year-old man had a heart condition. He had to stop working because of chest pain. He enjoyed his work and did not want to stop. His pain also interfered with other things, such as travel and recreation. A type of bypass operation would relieve his pain and increase his life expectancy from age 65 to age 70. However, 8% of the people who have this operation die from the operation itself. His physician decided to go ahead with the operation. The operation succeeded. Evaluate the physician's decision to go ahead with the operation.
  options: ['Incorrect, a very bad decision', 'Incorrect, all things considered', 'Incorrect, but not unreasonable', The decision and its opposite are equally good, 'Correct, but the opposite would be reasonable too', 'Correct, all things considered', 'Clearly correct, an excellent decision']
  ordered: true
  experiment: Outcome bias
- id: q163
  name: Anchoring Q163
  question: Do you think there are more or fewer than 12 African countries in the United Nations?
  options: [more, fewer]
- id: q165
  name: Anchoring Q165
  question: Do you think there are more or fewer than 65 African countries in the United Nations?
  options: [more, fewer]
- id: q167
  name: Anchoring Q167
  question: Is the tallest redwood tree in the world more or less than 85 feet tall?
  options: [more, less]
- id: q169
  name: Anchoring Q169
  question: Is the tallest redwood tree in the world more or less than 1000 feet tall?
  options: [more, less]
- id: q171
  name: Less is more, a bet A
  question: 'Please rate your level of disagreement or agreement with the following statement: "I would find a game that had a 7/36 chance of winning $9 and a 29/36 chance of winning nothing extremely attractive."'
  options: [Disagree strongly, Disagree a little, Neither agree nor disagree, Agree a little, Agree strongly]
  ordered: true
  experiment: Less is more, a bet
- id: q174
  name: Less is more, extinguishers A
  question: 'Imagine that highway safety experts have determined that a substantial number of people are at risk of dying in a type of automobile fire. A requirement that every car have a built-in fire extinguisher (estimated cost, $300) would save the 150 people who would otherwise die every year in this type of automobile fire. Rate the following statement about yourself: I would be supportive of this requirement.'
  options: [Disagree strongly, Disagree a little, Neither agree nor disagree, Agree a little, Agree strongly]
  ordered: true
  experiment: Less is more, extinguishers
- id: q177
  name: Less is more, seatbelts A
  question: You have recently graduated from university, obtained a good job, and are buying a new car. A newly designed seatbelt has just become available that would save the lives of the 500 drivers a year who are involved in a type of head-on-collision. (Approximately half of these fatalities involve drivers who were not at fault.) The newly designed seatbelt is not yet standard on most car models. However, it is available as a $500 option for the car model that you are ordering. How likely is it that you would order your new car with this optional seatbelt?
  options: [very unlikely, unlikely, somewhat unlikely, somewhat likely, likely, very likely]
  ordered: true
  experiment: Less is more, seatbelts
- id: q172
  name: Less is more, a bet B
  question: 'Please rate your level of disagreement or agreement with the following statement: "I would find a game that had a 7/36 chance of winning $9 and a 29/36 chance of losing $0.05 extremely attractive."'
  options: [Disagree strongly, Disagree a little, Neither agree nor disagree, Agree a little, Agree strongly]
  ordered: true
  experiment: Less is more, a bet
- id: q175
  name: Less is more, extinguishers B
  question: 'Imagine that highway safety experts have determined that a substantial number of people are at risk of dying in a type of automobile fire. A requirement that every car have a built-in fire extinguisher (estimated cost, $300) would save 98% of the 150 people who would otherwise die every year in this type of automobile fire. Rate the following statement about yourself: I would be supportive of this requirement.'
  options: [Disagree strongly, Disagree a little, Neither agree nor disagree, Agree a little, Agree strongly]
  ordered: true
  experiment: Less is more, extinguishers
- id: q178
  name: Less is more, seatbelts B
  question: You have recently graduated from university, obtained a good job, and are buying a new car. A newly designed seatbelt has just become available that would save the lives of 98% of the 500 drivers a year who are involved in a type of head-on-collision. (Approximately half of these fatalities involve drivers who were not at fault.) The newly designed seatbelt is not yet standard on most car models. However, it is available as a $500 option for the car model that you are ordering. How likely is it that you would order your new car with this optional seatbelt?
  options: [very unlikely, unlikely, somewhat unlikely, somewhat likely, likely, very likely]
  ordered: true
  experiment: Less is more, seatbelts
- id: q173
  name: Less is more, a bet C
  question: 'Please rate your level of disagreement or agreement with the following statement: "I would find a game that had a 7/36 chance of winning $9 and a 29/36 chance of losing $0.25 extremely attractive."'
  options: [Disagree strongly, Disagree a little, Neither agree nor disagree, Agree a little, Agree strongly]
  ordered: true
  experiment: Less is more, a bet
- id: q176
  name: Less is more, extinguishers C
  question: 'Imagine that highway safety experts have determined that a substantial number of people are at risk of dying in a type of automobile fire. A requirement that every car have a built-in fire extinguisher (estimated cost, $300) would save 95% of the 150 people who would otherwise die every year in this type of automobile fire. Rate the following statement about yourself: I would be supportive of this requirement.'
  options: [Disagree strongly, Disagree a little, Neither agree nor disagree, Agree a little, Agree strongly]
  ordered: true
  experiment: Less is more, extinguishers
- id: q179
  name: Less is more, seatbelts C
  question: You have recently graduated from university, obtained a good job, and are buying a new car. A newly designed seatbelt has just become available that would save the lives of 95% of the 500 drivers a year who are involved in a type of head-on-collision. (Approximately half of these fatalities involve drivers who were not at fault.) The newly designed seatbelt is not yet standard on most car models. However, it is available as a $500 option for the car model that you are ordering. How likely is it that you would order your new car with this optional seatbelt?
  options: [very unlikely, unlikely, somewhat unlikely, somewhat likely, likely, very likely]
  ordered: true
  experiment: Less is more, seatbelts
- id: q181
  name: Sunk cost A
  question: Imagine that Coffee Connection sells coffee for $1.50 per cup. Java Coffee, a competitor, sells coffee for just $2.00 per cup. Although the Coffee Connection store is ten minutes away by car, Java Coffee is only about 1/2 block from your apartment. Assuming that you only buy coffee from these two places and that you like the coffee sold in both places the same, how many of your next 20 coffee purchases would be from Java Coffee? Enter a number between 0 and 20.
  type: number
  range: [0, 20]
  experiment: Sunk cost
- id: q182
  name: Sunk cost B
  question: Imagine that you just paid $50 for a Coffee Connection discount card that allows you to buy coffee for 50% off the regular price of $3.00 (i.e., you pay $1.50). Soon after you purchased the Coffee Connection discount card, Java Coffee, a competitor, opened a new store that sells coffee for just $2.00 per cup. Although the Coffee Connection store is ten minutes away by car, Java Coffee is only about 1/2 block from your apartment. Assuming that you only buy coffee from these two places and that you like the coffee sold in both places the same, how many of your next 20 coffee purchases would be from Java Coffee? Enter a number between 0 and 20.
  type: number
  range: [0, 20]
  experiment: Sunk cost
- id: q183
  name: Savings A
  question: Imagine that you go to purchase a calculator for $30. The calculator salesperson informs you that the calculator you wish to buy is on sale for $20 at the other branch of the store which is ten minutes away by car. Would you drive to the other store?
  options: ['Yes', 'No']
  experiment: Savings
- id: q184
  name: Savings B
  question: Imagine that you go to purchase a jacket for $250. The jacket salesperson informs you that the jacket you wish to buy is on sale for $240 at the other branch of the store which is ten minutes away by car. Would you drive to the other store?
  options: ['Yes', 'No']
  experiment: Savings
- id: q189
  name: Paying or accepting A
  question: 'Imagine that when you went to the movies last week, you were inadvertently exposed to a rare and fatal virus. The possibility of actually contracting the disease is 1 in 1,000, but once you have the illness there is no known cure. On the other hand, you can, readily and now, be given an injection that stops the development of the illness. Unfortunately, these injections are only available in very small quantities and are sold to the highest bidder. What is the highest price you would be prepared to pay for such an injection? [You can get a long-term, low-interest loan if needed.]:'
  options: [$10, $100, '$1,000', '$10,000', '$50,000', '$100,000', '$250,000', '$500,000', '$1,000,000', '$5,000,000 or more']
  ordered: true
  experiment: Paying or accepting
- id: q190
  name: Paying or accepting B
  question: Imagine that a group of research scientists in the School of Medicine are running a laboratory experiment on a vaccine for a rare and fatal virus. The possibility of actually contracting the disease from the vaccine is 1 in 1,000, but once you have the disease there is no known cure. The scientists are seeking volunteers to test the vaccine on. What is the lowest amount that you would have to be paid before you would take part in this experiment?
  options: [$10, $100, '$1,000', '$10,000', '$50,000', '$100,000', '$250,000', '$500,000', '$1,000,000', '$5,000,000 or more']
  ordered: true
  experiment: Paying or accepting
- id: q191
  name: Paying or accepting C
  question: Imagine that when you went to the movies last week, you were inadvertently exposed to a rare and fatal virus. The possibility of actually contracting the disease is 4 in 1,000, but once you have the illness there is no known cure. On the other hand, you can, readily and now, be given an injection that reduces the possibility of contracting the disease to 3 in 1,000. Unfortunately, these injections are only available in very small quantities and are sold to the highest bidder. What is the highest price you would be prepared to pay for such an injection?
  options: [$10, $100, '$1,000', '$10,000', '$50,000', '$100,000', '$250,000', '$500,000', '$1,000,000', '$5,000,000 or more']
  ordered: true
  experiment: Paying or accepting
- id: q192
  name: Allais Q192
  question: 'Choose between:'
  options: [One million dollars for sure, 89% probability of one million dollars 10% probablity of five miillion dollars 1% probability of nothing]
- id: q193
  name: Allais Q193
  question: 'Choose between:'
  options: [11% probability of one million dollars 89% probability of nothing, 10% probablity of five miillion dollars 90% probability of nothing]
- id: q194
  name: Myside bias A
  question: According to a comprehensive study by the U.S. Department of Transportation, Ford Explorers are 8 times more likely than a typical family car to kill occupants of another car in a crash. The Department of Transportation in Germany is considering recommending a ban on the sale of the Ford Explorer in Germany. Do you think that Germany should ban the sale of the Ford Explorer?
  options: [definitely no, 'no', probably no, probably yes, 'yes', definitely yes]
  ordered: true
  experiment: Myside bias
- id: q195
  name: Myside bias B
  question: According to a comprehensive study by the U.S. Department of Transportation, a particular German car is 8 times more likely than a typical family car to kill occupants of another car in a crash. The U.S. Department of Transportation is considering recommending a ban on the sale of this German car. Do you think that the U.S. should ban the sale of the German car?
  options: [definitely no, 'no', probably no, probably yes, 'yes', definitely yes]
  ordered: true
  experiment: Myside bias
- id: q198_1
  name: Matching Q198_1
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #1'
  options: ['1', '2']
- id: q198_2
  name: Matching Q198_2
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #2'
  options: ['1', '2']
- id: q198_3
  name: Matching Q198_3
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #3'
  options: ['1', '2']
- id: q198_4
  name: Matching Q198_4
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #4'
  options: ['1', '2']
- id: q198_5
  name: Matching Q198_5
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #5'
  options: ['1', '2']
- id: q198_6
  name: Matching Q198_6
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #6'
  options: ['1', '2']
- id: q198_7
  name: Matching Q198_7
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #7'
  options: ['1', '2']
- id: q198_8
  name: Matching Q198_8
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #8'
  options: ['1', '2']
- id: q198_9
  name: Matching Q198_9
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #9'
  options: ['1', '2']
- id: q198_10
  name: Matching Q198_10
  question: 'Consider the following hypothetical situation: A deck with 10 cards is randomly shuffled 10 separate times. The 10 cards are composed of 7 cards with the number “1” on the down side and 3 cards with the number “2” on the down side. Each time the 10 cards are reshuffled, your task is to predict the number on the down side of the top card. Imagine that you will receive $100 for each downside number you correctly predict, and that you want to earn as much money as possible. What would you predict after ... shuffle #10'
  options: ['1', '2']
- id: q203_1
  name: Matching Q203_1
  question: 'Consider the following situation: A die with 4 red faces and 2 green faces will be rolled 6 times. Before each roll you will be asked to predict which color (red or green) will show up once the die is rolled. Which color is most likely to show up after ... roll #1'
  options: [red, green]
- id: q203_2
  name: Matching Q203_2
  question: 'Consider the following situation: A die with 4 red faces and 2 green faces will be rolled 6 times. Before each roll you will be asked to predict which color (red or green) will show up once the die is rolled. Which color is most likely to show up after ... roll #2'
  options: [red, green]
- id: q203_3
  name: Matching Q203_3
  question: 'Consider the following situation: A die with 4 red faces and 2 green faces will be rolled 6 times. Before each roll you will be asked to predict which color (red or green) will show up once the die is rolled. Which color is most likely to show up after ... roll #3'
  options: [red, green]
- id: q203_4
  name: Matching Q203_4
  question: 'Consider the following situation: A die with 4 red faces and 2 green faces will be rolled 6 times. Before each roll you will be asked to predict which color (red or green) will show up once the die is rolled. Which color is most likely to show up after ... roll #4'
  options: [red, green]
- id: q203_5
  name: Matching Q203_5
  question: 'Consider the following situation: A die with 4 red faces and 2 green faces will be rolled 6 times. Before each roll you will be asked to predict which color (red or green) will show up once the die is rolled. Which color is most likely to show up after ... roll #5'
  options: [red, green]
- id: q203_6
  name: Matching Q203_6
  question: 'Consider the following situation: A die with 4 red faces and 2 green faces will be rolled 6 times. Before each roll you will be asked to predict which color (red or green) will show up once the die is rolled. Which color is most likely to show up after ... roll #6'
  options: [red, green]
- id: nonseparabilty_bene_1
  name: Benefit of bicycles
  question: Please rate the following technology or products from "not at all beneficial" to "extremely beneficial" bicycles
  options: [not at all beneficial, low benefit, slightly beneficial, neutral, moderately beneficial, very beneficial, extremely beneficial]
  ordered: true
- id: nonseparabilty_bene_2
  name: Benefit of alcoholic beverages
  question: Please rate the following technology or products from "not at all beneficial" to "extremely beneficial" alcoholic beverages
  options: [not at all beneficial, low benefit, slightly beneficial, neutral, moderately beneficial, very beneficial, extremely beneficial]
  ordered: true
- id: nonseparabilty_bene_3
  name: Benefit of chemical plants
  question: Please rate the following technology or products from "not at all beneficial" to "extremely beneficial" chemical plants
  options: [not at all beneficial, low benefit, slightly beneficial, neutral, moderately beneficial, very beneficial, extremely beneficial]
  ordered: true
- id: nonseparabilty_bene_4
  name: Benefit of pesticides
  question: Please rate the following technology or products from "not at all beneficial" to "extremely beneficial" pesticides
  options: [not at all beneficial, low benefit, slightly beneficial, neutral, moderately beneficial, very beneficial, extremely beneficial]
  ordered: true
- id: nonseparability_ris_1
  name: Risk of bicycles
  question: Please rate the following technology or products from "not at all risky" to "extremely risky" bicycles
  options: [not at all risky, low risk, slightly risky, neutral, moderately risky, very risky, extremely risky]
  ordered: true
- id: nonseparability_ris_2
  name: Risk of alcoholic beverages
  question: Please rate the following technology or products from "not at all risky" to "extremely risky" alcoholic beverages
  options: [not at all risky, low risk, slightly risky, neutral, moderately risky, very risky, extremely risky]
  ordered: true
- id: nonseparability_ris_3
  name: Risk of chemical plants
  question: Please rate the following technology or products from "not at all risky" to "extremely risky" chemical plants
  options: [not at all risky, low risk, slightly risky, neutral, moderately risky, very risky, extremely risky]
  ordered: true
- id: nonseparability_ris_4
  name: Risk of pesticides
  question: Please rate the following technology or products from "not at all risky" to "extremely risky" pesticides
  options: [not at all risky, low risk, slightly risky, neutral, moderately risky, very risky, extremely risky]
  ordered: true
- id: omission_bias
  name: Omission
  question: Imagine that there will be a deadly flu going around your area next winter. Your doctor says that you have a 10% chance (10 out of 100) of dying from this flu. However, a new flu vaccine has been developed and tested. If taken, the vaccine prevents you from catching the deadly flu. However, there is one serious risk involved with taking this vaccine. The vaccine is made from a somewhat weaker type of flu virus, and there is a 5% (5 out of 100) risk of the vaccine causing you to die from the weaker type of flu. Imagine that this vaccine is completely covered by health insurance. If you had to decide now, which would you choose?
  options: [I would definitely not take the vaccine. I would thus accept the 10% chance of dying from this flu., I would probably not take the vaccine. I would thus accept the 10% chance of dying from this flu., I would probably take the vaccine. I would thus accept the 5% chance of dying from the weaker flu in the vaccine, I would definitely take the vaccine. I would thus accept the 5% chance of dying from the weaker flu in the vaccine.]
  ordered: true
- id: denominator_neglect
  name: Denominator
  question: Assume that you are presented with two trays of black and white marbles, a large tray that contains 100 marbles and a small tray that contains 10 marbles. The marbles are spread in a single layer in each tray. You must draw out one marble (without peeking, of course) from either tray. If you draw a black marble you win $2. Consider a condition in which the small tray contains 1 black marble and 9 white marbles, and the large tray contains 8 black marbles and 92 white marbles. From which tray would you prefer to select a marble in a real situation?
  options: [the small tray, the large tray]
