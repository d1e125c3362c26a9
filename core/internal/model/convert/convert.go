// Package convert turns a Hugging Face encoder or extractive reader into a model file.
package convert

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Read returns one of a model's files, or fs.ErrNotExist.
type Read func(path string) ([]byte, error)

// converter reads files until the first error, which it keeps.
type converter struct {
	read Read
	err  error
}

// Model converts a model. It asks for the weights last, once it knows that it can run them.
func Model(name string, read Read) ([]byte, error) {
	c := &converter{read: read}
	config := c.json("config.json")
	if !config.Exists() {
		c.refuse("it has no config.json")
	}
	meta := embed.Meta{Name: cmp.Or(name, "encoder"), Kind: embed.KindEncoder}
	names := c.readShape(&meta, config)
	vocabulary := c.readTokenizer(&meta)
	if !meta.Encoder.Reads {
		c.readModules(meta.Encoder)
		c.readPrefixes(meta.Encoder)
	} else if vocabulary.Scores != nil {
		c.refuse("a reader needs a WordPiece tokenizer")
	}
	if c.err == nil && !meta.Encoder.Fits(meta.Dims) {
		c.refuse("its width (%d), feed-forward width (%d) and head size must be multiples of 32 up to 4096, in at most %d layers", meta.Dims, meta.Encoder.Inner, embed.MaxLayers)
	}
	weights := c.file("model.safetensors")
	if weights == nil {
		c.refuse("it has no model.safetensors; other and sharded weights aren't read")
	}
	if c.err != nil {
		return nil, c.err
	}
	encoder, err := readEncoder(weights, names, meta, len(vocabulary.Tokens))
	if err != nil {
		return nil, err
	}
	if meta.Encoder.Reads {
		return encoder.File(meta, vocabulary)
	}
	if meta.Floor, err = floorOf(encoder, meta, vocabulary); err != nil {
		return nil, err
	}
	file, err := encoder.File(meta, vocabulary)
	if err != nil {
		return nil, err
	}
	return withAdapter(file, weights)
}

func (c *converter) refuse(format string, args ...any) {
	if c.err == nil {
		c.err = fault.Invalid.Errorf("the model isn't supported: "+format, args...)
	}
}

func (c *converter) file(name string) []byte {
	if c.err != nil {
		return nil
	}
	data, err := c.read(name)
	if !errors.Is(err, fs.ErrNotExist) {
		c.err = err
	}
	return data
}

func (c *converter) json(name string) gjson.Result {
	data := c.file(name)
	if data == nil {
		return gjson.Result{}
	}
	values, err := catalog.SplitJSON(string(data))
	if err != nil {
		c.err = fault.Within(name, err)
		return gjson.Result{}
	}
	return values[0]
}

func (c *converter) readShape(meta *embed.Meta, config gjson.Result) tensorNames {
	either := func(bert, distilbert string) gjson.Result {
		if value := config.Get(bert); value.Exists() {
			return value
		}
		return config.Get(distilbert)
	}
	kind, activation, positions := config.Get("model_type").Str, either("hidden_act", "activation").Str, config.Get("position_embedding_type").Str
	architecture := config.Get("architectures.0").Str
	switch {
	case kind != "bert" && kind != "distilbert":
		c.refuse("it is of type %q, and only bert and distilbert encoders run", kind)
	case strings.HasSuffix(architecture, "Classification") || config.Get("is_decoder").Bool():
		c.refuse("it is a %s, which doesn't make embeddings", architecture)
	case !slices.Contains([]string{"", "gelu", "gelu_new", "gelu_fast", "gelu_pytorch_tanh"}, activation):
		c.refuse("its activation is %q, not gelu", activation)
	case positions != "" && positions != "absolute":
		c.refuse("its position embeddings are %q, not absolute", positions)
	}
	meta.Dims = int(either("hidden_size", "dim").Int())
	meta.Encoder = &embed.Shape{
		Layers: int(either("num_hidden_layers", "n_layers").Int()), Heads: int(either("num_attention_heads", "n_heads").Int()),
		Inner: int(either("intermediate_size", "hidden_dim").Int()), Epsilon: float32(cmp.Or(config.Get("layer_norm_eps").Num, 1e-12)),
		MaxTokens: min(int(config.Get("max_position_embeddings").Int()), embed.MaxTokens), Pooling: embed.PoolMean,
		Reads: strings.HasSuffix(architecture, "ForQuestionAnswering"),
	}
	if kind == "distilbert" {
		return distilbertNames
	}
	return bertNames
}

// readModules follows sentence-transformers, which pools by the mean where a model doesn't say.
func (c *converter) readModules(shape *embed.Shape) {
	for _, module := range c.json("modules.json").Array() {
		switch kind := module.Get("type").Str; kind[strings.LastIndexByte(kind, '.')+1:] {
		case "Transformer", "Normalize":
		case "Pooling":
			c.readPooling(shape, c.json(path.Join(module.Get("path").Str, "config.json")))
		default:
			c.refuse("it has a module of type %q", kind)
		}
	}
}

func (c *converter) readPooling(shape *embed.Shape, config gjson.Result) {
	var modes []string
	for key, value := range config.ForEach {
		if mode, isMode := strings.CutPrefix(key.Str, "pooling_mode_"); isMode && value.Bool() {
			modes = append(modes, strings.TrimSuffix(strings.TrimSuffix(mode, "_tokens"), "_token"))
		}
	}
	for _, mode := range config.Get("pooling_mode").Array() {
		modes = append(modes, mode.Str)
	}
	shape.Pooling = strings.Join(modes, " and ")
	switch {
	case shape.Pooling != embed.PoolMean && shape.Pooling != embed.PoolCLS:
		c.refuse("it pools by %q, not by mean or cls", shape.Pooling)
	case config.Get("include_prompt").Type == gjson.False:
		c.refuse("it leaves its prompt out of pooling")
	}
}

// Older models give their prefixes only in their card.
var cardPrefixes = [][2]string{
	{"search_query: ", "search_document: "},
	{"query: ", "passage: "},
	{"Represent this sentence for searching relevant passages: ", ""},
}

func (c *converter) readPrefixes(shape *embed.Shape) {
	config := c.json("config_sentence_transformers.json")
	prompts := config.Get("prompts").Map()
	shape.QueryPrefix, shape.PassagePrefix = prompts["query"].Str, cmp.Or(prompts["document"].Str, prompts["passage"].Str, prompts["corpus"].Str)
	if shape.QueryPrefix+shape.PassagePrefix == "" {
		shape.QueryPrefix = prompts[config.Get("default_prompt_name").Str].Str
		shape.PassagePrefix = shape.QueryPrefix
	}
	if shape.QueryPrefix+shape.PassagePrefix != "" {
		return
	}
	card := string(c.file("README.md"))
	quoted := func(prefix string) bool {
		trimmed := strings.TrimSpace(prefix)
		return prefix == "" || strings.Contains(card, `"`+trimmed) || strings.Contains(card, "`"+trimmed)
	}
	for _, pair := range cardPrefixes {
		if quoted(pair[0]) && quoted(pair[1]) {
			shape.QueryPrefix, shape.PassagePrefix = pair[0], pair[1]
			return
		}
	}
}

var unrelated = [...]string{
	"Book a table for two tonight", "Convert an image to grayscale", "What is the boiling point of ethanol?",
	"List the open bugs in this project", "Find scores of last week's football games", "Calculate interest on a mortgage",
}

// floorOf measures the mean cosine of unrelated texts.
func floorOf(encoder *embed.Encoder, meta embed.Meta, vocabulary *embed.Vocabulary) (float32, error) {
	data, err := encoder.File(meta, vocabulary)
	if err != nil {
		return 0, err
	}
	model, err := embed.Open(data)
	if err != nil {
		return 0, err
	}
	var scratch embed.Scratch
	query, passage, sum := make([]float32, meta.Dims), make([]float32, meta.Dims), 0.0
	for i, s := range unrelated {
		model.EmbedQuery(&scratch, query, s)
		model.EmbedPassage(&scratch, passage, embed.Passage{Text: unrelated[(i+1)%len(unrelated)]})
		vector.Normalize(query)
		vector.Normalize(passage)
		sum += vector.Dot(query, passage)
	}
	return float32(min(max(sum/float64(len(unrelated)), 0), 0.95)), nil
}
