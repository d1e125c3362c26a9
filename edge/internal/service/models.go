package service

import (
	"maps"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core"
)

const noModel = "none"

// ModelNamed returns the service's own model or one of its host's, or nil for "none".
func (s *Service) ModelNamed(name string) (*core.Model, error) {
	switch {
	case s.Model != nil && name == s.Model.Info().Name:
		return s.Model, nil
	case name == noModel:
		return nil, nil
	case s.BuiltIn[name] != nil:
		return s.BuiltIn[name](), nil
	}
	names := strings.Join(slices.Sorted(maps.Keys(s.BuiltIn)), ", ")
	return nil, core.ErrInvalid.Errorf("the service has no model %.100q; give %s or none, or %s", name, names, s.ModelAdvice)
}

func (s *Service) readerFor(wanted *bool) (*core.Model, error) {
	switch {
	case wanted == nil:
		return s.Reader, nil
	case !*wanted:
		return nil, nil
	case s.Reader == nil:
		return nil, core.ErrInvalid.Errorf("the service has no reader; %s", s.ReaderAdvice)
	}
	return s.Reader, nil
}

// modelFor returns the model to open an index with, which may be a later version of the one that built it.
func (s *Service) modelFor(wanted *core.ModelInfo) (*core.Model, error) {
	switch {
	case wanted == nil:
		return nil, nil
	case s.Model != nil && s.Model.Info().Fingerprint == wanted.Fingerprint:
		return s.Model, nil
	case s.BuiltIn[wanted.Name] != nil:
		return s.BuiltIn[wanted.Name](), nil
	case s.Model != nil && s.Model.Info().Name == wanted.Name:
		return s.Model, nil
	}
	return nil, core.ErrMismatch.Errorf("the index was built with the model %q, which the service wasn't started with; %s", wanted.Name, s.ModelAdvice)
}
