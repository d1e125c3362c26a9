//go:build !js

// Package signin signs a user in to remote MCP servers with OAuth, and keeps their tokens fresh. A Worker has none of it.
package signin

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/oauth2"

	"github.com/toolsift/toolsift/internal/atomicfile"
)

// Store is the folder that keeps one user's tokens, in a file for each server's URL.
type Store string

// grant is what a sign-in leaves: the tokens, and all that a refresh needs.
type grant struct {
	Resource     string           `json:"resource"`
	TokenURL     string           `json:"tokenUrl"`
	AuthStyle    oauth2.AuthStyle `json:"authStyle"`
	ClientID     string           `json:"clientId"`
	ClientSecret string           `json:"clientSecret,omitempty"`
	Token        oauth2.Token     `json:"token"`
}

var errDamaged = errors.New("its stored sign-in is damaged")

// path binds tokens to a whole URL and not to a name, which another config could give to any server.
func (s Store) path(serverURL string) string {
	return filepath.Join(string(s), fmt.Sprintf("%x.json", sha256.Sum256([]byte(serverURL))))
}

// read returns nil if the user hasn't signed in.
func (s Store) read(serverURL string) (*grant, error) {
	data, err := os.ReadFile(s.path(serverURL))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var stored grant
	if json.Unmarshal(data, &stored) != nil || stored.Token.AccessToken == "" {
		return nil, errDamaged
	}
	return &stored, nil
}

func (s Store) write(serverURL string, g *grant) error {
	data, err := json.Marshal(g)
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(s.path(serverURL), data)
}

// locked keeps other processes from changing a server's tokens during work.
func (s Store) locked(ctx context.Context, serverURL string, work func() error) error {
	return atomicfile.WithLock(ctx, s.path(serverURL), work)
}

// Logout deletes a server's tokens.
func (s Store) Logout(ctx context.Context, serverURL string) error {
	err := s.locked(ctx, serverURL, func() error { return atomicfile.Remove(s.path(serverURL)) })
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("you aren't signed in to it")
	}
	return err
}
