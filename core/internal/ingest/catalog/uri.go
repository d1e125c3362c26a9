package catalog

import (
	"path"
	"strconv"
	"strings"
)

// splitOrigin separates the scheme and host of a URI from its path. Package net/url would grow the module.
func splitOrigin(uri string) (origin, rest string) {
	start := 0
	if colon := strings.IndexAny(uri, ":/"); colon > 0 && uri[colon] == ':' {
		start = colon + 1
	}
	if !strings.HasPrefix(uri[start:], "//") {
		return uri[:start], uri[start:]
	}
	host, _, _ := strings.Cut(uri[start+2:], "/")
	end := start + 2 + len(host)
	return uri[:end], uri[end:]
}

// resolveURI returns the URI that a reference names, without its fragment.
func resolveURI(base, ref string) string {
	ref, _, _ = strings.Cut(ref, "#")
	if ref == "" {
		return base
	}
	ref = strings.ReplaceAll(unescapeURL(ref), `\`, "/")
	if origin, _ := splitOrigin(ref); origin != "" {
		return ref
	}
	origin, basePath := splitOrigin(base)
	if ref[0] == '/' {
		return origin + path.Clean(ref)
	}
	if origin != "" {
		basePath = "/" + basePath
	}
	return origin + path.Join(path.Dir(basePath), ref)
}

// localPath returns the path, from the root's folder, that a reference in a file names. It is empty
// for a URL or an absolute path, unless that lies beside self, the root's own $self.
func localPath(self, file, ref string) string {
	uri := resolveURI(file, ref)
	origin, _ := splitOrigin(uri)
	if origin == "" && !path.IsAbs(uri) {
		return uri
	}
	folder := self[:strings.LastIndex(self, "/")+1]
	if rest, found := strings.CutPrefix(resolveURI(self, uri), folder); found && folder != "" {
		return path.Join(".", rest)
	}
	return ""
}

func unescapeURL(s string) string {
	var out []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}
