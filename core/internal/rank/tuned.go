package rank

var staticWeights = Weights{
	Repeat: 0.075, Weak: 0.88, AsideTerms: 0.7, Compound: 0.75, Joined: 0.3, Typo: 0.6,
	Vector: 0.5, Keyword: 0.2, KeywordFloor: 4.95, Blur: 75, Trust: 0.75, Name: 0.1, NameFloor: 5.69,
	ClauseVector: 0.7, ClauseKeyword: 0.3, ClauseBest: 0.66, Aside: 0.05, Covered: 0.067, Waiting: 0.15,
	Fresh: 0.9, Server: 0.1, Lift: 1.6, LiftDecay: 0.1,
	Credit: Signals{-7.5, 12.76, 8.4, -3.68, -0.95, 4.01, 3.4, -0.96},
}

var encoderWeights = Weights{
	Repeat: 0.075, Weak: 0.88, AsideTerms: 0.7, Compound: 0.75, Joined: 0.3, Typo: 0.6,
	Vector: 0.5, Keyword: 0.2, KeywordFloor: 4.95, Blur: 75, Trust: 0.75, Name: 0.1, NameFloor: 5.69,
	ClauseVector: 0.7, ClauseKeyword: 0.3, ClauseBest: 0.66, Aside: 0.05, Covered: 0.067, Waiting: 0.15,
	Fresh: 0.9, Server: 0.1, Lift: 1.6, LiftDecay: 0.1,
	Credit: Signals{-7.5, 12.76, 8.4, -3.68, -0.95, 4.01, 3.4, -0.96},
}

var keywordWeights = Weights{
	Repeat: 0.3, Weak: 0.267, AsideTerms: 0.7, Compound: 1.25, Joined: 0.3, Typo: 0.6,
	Keyword: 0.5, KeywordFloor: 6, Name: 0.2, NameFloor: 1,
	ClauseKeyword: 0.25, ClauseBest: 0.15, Aside: 0.05, Covered: 0.033, Waiting: 0.15,
	Fresh: 0.2, Server: 0.1, Lift: 1.6, LiftDecay: 0.2,
	Credit: Signals{-4.32, 0, 0, 0, 2.98, 4.44, 3.48, 1.69},
}

var documentWeights = Weights{
	Repeat: 0.188, Compound: 0.75, Joined: 0.3, Typo: 0.6,
	Vector: 0.667, Keyword: 1, KeywordFloor: 4.5, Name: 0.176, NameFloor: 0.333,
	Weak: 0.6, AsideTerms: 0.7, Blur: 1090.909, Trust: 1.5,
	Credit: Signals{-17.5, 4.74, 4.74, 14.94, 2.38, 13.11, 1.42, 1.4},
}

var documentKeywordWeights = Weights{
	Repeat: 0.5, Compound: 1, Joined: 0.3, Typo: 0.6,
	Keyword: 0.5, KeywordFloor: 4, Name: 0.1, NameFloor: 1,
	Weak: 1.2, AsideTerms: 0.7,
	Credit: Signals{-19.03, 0, 0, 0, 5.82, 17.57, 3.07, 3.16},
}
