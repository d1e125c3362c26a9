package rank

var staticWeights = Weights{
	Repeat: 0.075, Weak: 0.88, AsideTerms: 0.7, Compound: 0.563, Joined: 0.3, Typo: 0.6,
	Vector: 0.5, Keyword: 0.2, KeywordFloor: 4.95, Blur: 93.75, Trust: 0.75, Name: 0.1, NameFloor: 5.69,
	ClauseVector: 0.56, ClauseKeyword: 0.3, Spelt: 0.3, ClauseBest: 0.66, Aside: 0.05, Covered: 0.067, Waiting: 0.15,
	Fresh: 1.125, Server: 0.1, Lift: 1.6, LiftDecay: 0.1,
	Credit: Signals{-7.47, 12.33, 8.78, -3.73, -0.89, 4.03, 3.3, -1.04},
}

var encoderWeights = Weights{
	Repeat: 0.038, Weak: 0.88, AsideTerms: 0.7, Compound: 1.69, Joined: 0.4, Typo: 0.6,
	Vector: 0.275, Keyword: 0.2, KeywordFloor: 4.95, Blur: 281.25, Trust: 0.75, Name: 0.133, NameFloor: 6.259,
	ClauseVector: 0.56, ClauseKeyword: 0.15, Spelt: 0.2, ClauseBest: 0.66, Aside: 0.05, Covered: 0.026, Waiting: 0.15,
	Fresh: 1.125, Server: 0.1, Lift: 1.6, LiftDecay: 0.2,
	Credit: Signals{-7.28, 13.78, 9.8, -1.67, -1.71, 6.88, 2.76, -0.73},
}

var keywordWeights = Weights{
	Repeat: 0.25, Weak: 0.534, AsideTerms: 0.7, Compound: 1.25, Joined: 0.3, Typo: 0.6,
	Keyword: 0.5, KeywordFloor: 6, Name: 0.2, NameFloor: 1,
	ClauseKeyword: 0.375, Spelt: 0.15, ClauseBest: 0.15, Aside: 0.05, Covered: 0.033, Waiting: 0.3,
	Fresh: 0.2, Server: 0.1, Lift: 1.6, LiftDecay: 0.2,
	Credit: Signals{-3.38, 0, 0, 3.7, 3.21, 5.83, 2.01, 2.02},
}

var documentWeights = Weights{
	Repeat: 0.188, Weak: 0.6, AsideTerms: 0.7, Compound: 0.75, Joined: 0.3, Typo: 0.6,
	Vector: 0.667, Keyword: 1, KeywordFloor: 4.5, Blur: 1090.909, Trust: 1.5, Name: 0.176, NameFloor: 0.333,
	Credit: Signals{-17.65, 4.75, 4.75, 14.72, 2.58, 13.33, 1.15, 1.46},
}

var documentKeywordWeights = Weights{
	Repeat: 0.5, Weak: 1.2, AsideTerms: 0.7, Compound: 1, Joined: 0.3, Typo: 0.6,
	Keyword: 0.5, KeywordFloor: 4, Name: 0.1, NameFloor: 1,
	Credit: Signals{-19.32, 0, 0, -2.34, 6.28, 17.64, 2.55, 3.7},
}
