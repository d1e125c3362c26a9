package apis

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
)

var (
	pathParameter = regexp.MustCompile(`\{[^{}]*\}`)
	globEscaper   = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `[`, `\[`)
)

// Route is the method and path of an operation.
type Route struct {
	id, method string
	pattern    string // for path.Match
	fixedBytes int
	isHidden   bool
}

func routeOf(record core.Record) Route {
	fields := gjson.GetMany(string(record.JSON), "method", "path")
	template := fields[1].Str
	if end := strings.IndexAny(template, "?#"); end >= 0 {
		template = template[:end]
	}
	template = normalize(template)
	return Route{
		id: strings.Clone(record.ID), method: strings.Clone(fields[0].Str),
		pattern:    pathParameter.ReplaceAllString(globEscaper.Replace(template), "*"),
		fixedBytes: len(pathParameter.ReplaceAllString(template, "")),
	}
}

// normalize drops the differences between paths that many servers ignore.
func normalize(urlPath string) string { return path.Clean("/" + strings.ToLower(urlPath)) }

// guardedRoutes returns the routes of the operations that the config hides, or marks as making changes.
func guardedRoutes(records []core.Record, api config.API, settings config.ToolSettings) (routes []Route) {
	for _, record := range records {
		effect, _ := settings.EffectOf(record.Name)
		if isHidden := !api.Offers(record.ID, record.Name); isHidden || effect > config.Reads {
			route := routeOf(record)
			route.isHidden = isHidden
			routes = append(routes, route)
		}
	}
	return routes
}

// checkRoute refuses arguments that spell a guarded operation's path, as the id "purge" does for /orders/{id} and /orders/purge.
func (c Client) checkRoute(record core.Record, request *core.Request) error {
	sent, _, _ := strings.Cut(strings.TrimPrefix(request.URL, strings.TrimSuffix(c.APIs[record.Source].URL, "/")), "?")
	if decoded, err := url.PathUnescape(sent); err == nil { // some servers decode a slash before they choose a route
		sent = decoded
	}
	own, sent := routeOf(record), normalize(sent)
	for _, other := range c.Guarded[record.Source] {
		if other.method != own.method || other.fixedBytes <= own.fixedBytes {
			continue
		}
		matches, _ := path.Match(other.pattern, sent)
		switch {
		case matches && other.isHidden:
			return core.ErrInvalid.Errorf("the arguments give the path of an operation that the config hides, so nothing was sent")
		case matches:
			return core.ErrInvalid.Errorf("the arguments give the path of %q, so nothing was sent; call that operation instead", other.id)
		}
	}
	return nil
}
