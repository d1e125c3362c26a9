//go:build !js

package edge

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/toolsift/toolsift/edge/internal/learning"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// LearnedFile is the path of a gateway's learned examples. Its methods are Read, Remove and Clear.
type LearnedFile = learning.File

// Learned returns the file in UserDir that "learn": true fills. Each ConfigPath has its own.
func (o Options) Learned() (LearnedFile, error) {
	if o.UserDir == "" {
		return "", errNoUserDir
	}
	path, err := filepath.Abs(o.ConfigPath)
	if target, broken := filepath.EvalSymlinks(path); broken == nil {
		path = target
	}
	digest := sha256.Sum256([]byte(path))
	return LearnedFile(filepath.Join(o.UserDir, "learned", fmt.Sprintf("%x.jsonl", digest[:8]))), err
}

func (o Options) startLearning(ctx context.Context, s *service.Service) error {
	if !s.Config.Learn || !s.RunsTools() {
		return nil
	}
	file, err := o.Learned()
	if err != nil {
		return err
	}
	learner, err := learning.New(ctx, file, s.Indexes, s.Logger)
	if err == nil {
		s.Learner = learner
	}
	return err
}
