// Package server answers health checks.
package server

import "net/http"

// Server holds the routes.
type Server struct {
	mux *http.ServeMux // never nil
}

// Handle adds a route.
// It panics on a duplicate.
func (s *Server) Handle(path string, body interface{}) {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		w.Write([]byte(`{"ok": true}`))
	})
}

func TestHandle(t *testing.T) {
	server := &Server{mux: http.NewServeMux()}
	t.Run("rejects a duplicate", func(t *testing.T) {
		server.Handle("/a", nil)
		mustPanic(t, func() { server.Handle("/a", nil) })
	})
}
