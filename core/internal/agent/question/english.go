package question

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/text"
)

// The English that questions about any collection are made of.
var (
	determiners  = text.SetOf("a an the this that these those its their his her my our your some any each every all both either")
	prepositions = text.SetOf(`in on at by for from of to with as into onto among amongst across within under via per through during
		about around out up down off over inside upon using w`)
	auxiliaries = text.SetOf("is are was were be been being am do does did done have has had having got get gets can could will would shall should may might must ca")
	pronouns    = text.SetOf("i me we us you it they them he she him there here one ones something anything everything anyone everyone whatever mine ours")
	speakers    = text.SetOf("i me my we us our im ive id mine")
	askers      = text.SetOf("which what whats who whom whose where when how why whichever")
	connectives = text.SetOf("and or but nor plus & / also while whereas yet then so than if whether because since vs versus")
	negators    = text.SetOf(`not no non without except excluding exclude excludes neither nor never lack lacks lacking minus besides outside ignoring
		ignore skip skipping avoid avoids arent isnt dont doesnt didnt havent hasnt werent wasnt cant cannot none nothing missing`)

	// Requests, small talk, and verbs that only tie a thing to its property.
	fillers = text.SetOf(`please pls plz thanks thank thx hi hey hello ok okay just only quick quickly question curious wondering wonder
		tell give gimme show find list name pull bring fetch return look looking see know want wants need needs like love let lets help check
		take put go going goes went make made identify pick provide grab work figure exactly actually really even ever still currently
		now overall altogether together combined total available listed recorded known given shown found stored included present exist exists
		include includes including contain contains containing come comes came coming use uses used offer offers offering support supports
		supporting supported feature features featuring featured appear appears appearing belong belongs belonging fall falls count counts
		counted considered classed classified marked flagged labelled labeled tagged filed categorized categorised based located set
		sit sits hold holds carry carries run runs turn turns shows lists qualify qualifies meet meets match matches matching fit fits
		say says said called named again too as well same time once i.e e.g ie eg etc away back way right sure able yes roughly
		result results answer data dataset database collection corpus catalog catalogue index whole entire full complete single different
		various kind kinds sort type types terms value values number numbers figure amount level way along anywhere somewhere regardless wise very range usually`)
	// Nouns that can stand for the records of any collection.
	recordNouns = text.SetOf("document documents doc docs record records entry entries item items listing listings row rows thing things option options title titles stuff pick picks choice choices candidates")

	mentionVerbs = text.SetOf(`mention mentions mentioning mentioned say says saying reference references referencing referenced
		refer refers referring cite cites citing talk talks talking discuss discusses discussing namecheck namechecks checks word words term phrase keyword`)
	// Names for a document's prose.
	proseNouns = text.SetOf(`text texts description descriptions summary summaries synopsis synopses blurb blurbs writeup writeups write abstract abstracts
		body content overview bio biography note notes intro article copy prose wording described`)

	sortWords    = text.SetOf("sort sorted sorting order ordered ordering rank ranked ranking arrange arranged line")
	risingWords  = text.SetOf("ascending asc increasing rising upward upwards timeline chronological chronologically alphabetical alphabetically")
	fallingWords = text.SetOf("descending desc decreasing falling downward downwards backward backwards")
	sumWords     = text.SetOf("sum summed total totalled totaled combined altogether together add added adding cumulative aggregate collectively")
	averageWords = text.SetOf("average averaged averages avg mean typical typically arithmetic")
	commonWords  = text.SetOf("common commonly frequent frequently often represented prolific popular used listed times")
	distinctness = text.SetOf("different distinct unique separate")
	ordinals     = text.SetOf("second third fourth fifth sixth seventh eighth ninth tenth next penultimate percent percentage share fraction proportion ratio difference half twice")
	calendar     = text.SetOf("year years month months week weeks day days decade decades")
)

func isFunction(word string) bool {
	return determiners[word] || prepositions[word] || auxiliaries[word] || pronouns[word] || askers[word] || connectives[word] || word == "many" || word == "much"
}

// attributes are the things that fields commonly hold, each with the words for it.
var attributes = groupsOf(`
	price: price priced cost costing fee fare budget msrp pay spend buy usd eur gbp dollar euro buck
	quantity: quantity qty units items pieces sold sell
	money: amount budget funding funded fund money worth value revenue income gross earning earn sale salary wage usd eur gbp dollar euro
	weight: weight weigh mass
	length: length distance span
	duration: duration runtime playtime time take last life
	height: height elevation altitude ascent climb gain
	depth: depth
	width: width diameter
	size: size area capacity volume
	pages: page
	population: population people inhabitant resident
	rating: rating rated points score scoring scored review reviewed grade star
	popularity: popularity star download vote view like follower play sale visitor user owner owned subscriber
	difficulty: difficulty complexity
	speed: speed velocity
	memory: memory ram
	storage: storage disk drive ssd hdd
	strength: strength power
	heat: temperature
	energy: calorie kcal energy
	age: age aged
	rank: rank position
	origin: year date release released publish published publication launch launched founded established open opened built created debut introduced start began begin issued added out dated
	birth: birth born birthday
	death: death died
	change: update updated modified changed edited commit pushed active activity maintained touched idle stale untouched dormant inactive
	category: category genre tag type kind class topic subject field discipline style
	maker: maker brand manufacturer vendor company make publisher producer studio
	author: author writer written wrote
	players: cast actor actress performer starring
	country: country nation nationality
	place: city town region place location
	language: language lang platform
	from: origin source sender departure from
	to: destination target recipient arrival to
	licence: license licence licensed`)

// The words of these are alike in kind, but aren't names for one another.
var looseAttributes = text.SetOf("popularity place from to")

// The kinds of date, which a question must not mix up.
var events = [...]string{"origin", "birth", "death", "change"}

func groupsOf(lines string) map[string]text.Set {
	groups := map[string]text.Set{}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		name, words, _ := strings.Cut(strings.TrimSpace(line), ":")
		groups[name] = text.Set{}
		for word := range strings.FieldsSeq(words) {
			groups[name][text.Stem(word)] = true
		}
	}
	return groups
}

// scale is what a gradable adjective measures. "any" stands for any quantity and "time" for any
// date. A minus turns it round: the oldest has the most age, and the least date.
type scale []string

var scales = func() map[string]scale {
	all := map[string]scale{}
	for line := range strings.Lines(`big large huge great: size population money any
		busy: popularity any
		small little tiny: -size -population -money -any
		high: height any
		low: -height -any
		many much: any
		few: -any
		tall: height
		long lengthy: length duration pages -change
		short brief: -length -duration -pages -height
		heavy: weight difficulty
		light lightweight: -weight -difficulty -energy
		cheap affordable inexpensive: -price
		expensive pricey costly dear valuable: price money
		rich lucrative generous: money
		good: rating -rank
		bad poor: -rating rank
		popular famous: popularity
		populous populated: population
		fast quick: speed -duration
		slow: -speed duration
		hard difficult tough complex: difficulty
		easy simple: -difficulty
		deep: depth
		shallow: -depth
		wide: width
		narrow: -width
		thick: pages width
		thin slim: -pages -width
		far: length
		steep: height
		flat: -height
		strong powerful: strength
		weak: -strength
		hot warm: heat
		cold cool: -heat
		old: age -birth -time
		young: -age birth time
		new recent recently late modern: time
		fresh: change time
		early: -time
		stale: -change`) {
		words, measures, _ := strings.Cut(line, ":")
		for word := range strings.FieldsSeq(words) {
			all[word] = strings.Fields(measures)
		}
	}
	return all
}()

var irregular = map[string]string{
	"best": "goodest", "worst": "badest", "better": "gooder", "worse": "bader", "most": "manyest", "more": "manyer", "least": "fewest", "less": "fewer",
	"max": "manyest", "maximum": "manyest", "peak": "manyest", "min": "fewest", "minimum": "fewest", "furthest": "farest", "farthest": "farest", "further": "farer",
	"first": "earlyest", "last": "latest", "final": "latest", "leads": "manyest", "top": "manyest", "bottom": "fewest",
}

// graded returns the scale of an adjective that has the ending "er" or "est".
func graded(word, ending string) scale {
	if regular, found := irregular[word]; found {
		word = regular
	}
	base, found := strings.CutSuffix(word, ending)
	if !found || len(base) < 3 {
		return nil
	}
	short := base[:len(base)-1]
	for _, form := range [...]string{base, base + "e", short, short + "y", short + "ey"} {
		if s := scales[form]; s != nil && (form != short || base[len(base)-1] == short[len(short)-1]) {
			return s
		}
	}
	return nil
}

func (s scale) reversed() (r scale) {
	for _, measure := range s {
		r = append(r, strings.TrimPrefix("-"+measure, "--"))
	}
	return r
}

// unit is a unit of measure, and its size in the first unit of its attribute.
type unit struct {
	attribute string
	size      float64
}

var units = func() map[string]unit {
	all := map[string]unit{}
	add := func(attribute string, size float64, names string) {
		for name := range strings.FieldsSeq(names) {
			all[name], all[name+"s"] = unit{attribute, size}, unit{attribute, size}
		}
	}
	add("length", 1, "m meter metre")
	add("length", 1000, "km kilometer kilometre")
	add("length", 0.01, "cm centimeter centimetre")
	add("length", 0.001, "mm millimeter millimetre")
	add("length", 1609.344, "mi mile")
	add("length", 0.3048, "ft foot feet")
	add("length", 0.0254, "inch inche")
	add("weight", 1, "g gram")
	add("weight", 1000, "kg kilo kilogram")
	add("weight", 1e6, "tonne")
	add("weight", 453.59237, "lb pound")
	add("weight", 28.349523125, "oz ounce")
	add("duration", 1, "sec second")
	add("duration", 60, "min minute")
	add("duration", 3600, "h hr hour")
	add("duration", 86400, "day")
	add("duration", 86400*7, "week")
	add("duration", 86400*30.4375, "month mo")
	add("duration", 86400*365.25, "year yr")
	add("size", 1, "byte")
	add("size", 1e3, "kb kilobyte")
	add("size", 1e6, "mb megabyte")
	add("size", 1e9, "gb gig gigabyte")
	add("size", 1e12, "tb terabyte")
	all["ms"] = unit{"duration", 0.001}
	return all
}()
