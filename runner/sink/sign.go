package sink

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"runner/runner/kind"
	"runner/spec"
)

// signature is the base64 HMAC-SHA256 that every signing service uses, each with its own key and message.
func signature(key []byte, message ...[]byte) string {
	mac := hmac.New(sha256.New, key)
	for _, piece := range message {
		mac.Write(piece)
	}
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

// reveal resolves a sink's secret key. It is empty if the sink is not to sign.
func reveal(call *kind.Call, secret spec.Secret) (string, error) {
	return revealKey(call, "secret", secret)
}

// revealKey resolves the credential under a key, without the spaces that come with a paste.
func revealKey(call *kind.Call, key string, secret spec.Secret) (string, error) {
	text, err := call.Env.Secret(secret)
	if err != nil {
		return "", fmt.Errorf("%s: %w", key, err)
	}
	return strings.TrimSpace(text), nil
}
