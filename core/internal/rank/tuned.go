package rank

var staticWeights = Weights{
	Repeat: 0.15, Compound: 0.5, Joined: 0.45, Typo: 0.6,
	Vector: 0.5, Keyword: 0.2, KeywordFloor: 4.5, Name: 0.1, NameFloor: 2.667,
	ClauseVector: 0.7, ClauseKeyword: 0.3, ClauseBest: 0.6, Covered: 0.067,
	Fresh: 0.9, Server: 0.1, Lift: 1.6, LiftDecay: 0.2,
	Credit: Signals{-7.15, 13.47, 8.34, -3.98, -1.63, 4.09, 3.29, -0.62},
}

var keywordWeights = Weights{
	Repeat: 0.15, Compound: 0.625, Joined: 0.3, Typo: 0.6,
	Keyword: 0.5, KeywordFloor: 6, Name: 0.2, NameFloor: 1,
	ClauseKeyword: 0.25, ClauseBest: 0.3, Covered: 0.1,
	Fresh: 0.2, Server: 0.15, Lift: 1.6, LiftDecay: 0.2,
	Credit: Signals{-4.45, 0, 0, 0, 2.01, 7.04, 4.4, 1.5},
}

var documentWeights = Weights{
	Repeat: 0.375, Compound: 0.25, Joined: 0.3, Typo: 0.6,
	Vector: 0.667, Keyword: 1, KeywordFloor: 2.25, Name: 0.16, NameFloor: 0.667,
	Credit: Signals{-17.49, 4.71, 4.71, 14.77, 2.37, 13.35, 1.07, 1.54},
}

var documentKeywordWeights = Weights{
	Repeat: 0.5, Compound: 0.5, Joined: 0.3, Typo: 0.6,
	Keyword: 0.333, KeywordFloor: 4, Name: 0.1, NameFloor: 1,
	Credit: Signals{-19.18, 0, 0, 0, 6.09, 17.88, 2.7, 3.04},
}
