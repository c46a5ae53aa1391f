//go:build ros

package rcl

// #include "shim.h"
import "C"

import (
	"sync"
	"time"

	"github.com/tiiuae/rclgo/pkg/rclgo"

	"github.com/bt-executor/bt_executor/pkg/ros"
)

// replyAttempts gives a new client some seconds to be discovered. Each attempt
// waits 100 ms for that, and then drops the reply.
const replyAttempts = 50

type server struct {
	*endpoint
	response *layout
	handle   *C.rcl_service_t
	inbox    inbox
	answer   func(ros.Message, func(ros.Message))
	replies  sync.WaitGroup
}

// Serve implements ros.Transport. A reply that does not fit its type is logged and dropped.
func (n *Node) Serve(service string, t *ros.ServiceType, handle func(ros.Message, func(ros.Message))) (ros.Closer, error) {
	l, err := installed.service(t.Name)
	if err != nil {
		return nil, err
	}
	s := &server{response: l.response, answer: handle}
	if s.endpoint, err = n.newEndpoint(address{name: service, service: true}, l.name); err != nil {
		return nil, err
	}
	made, err := s.create(func() (*rclgo.Service, error) {
		return n.node.NewService(service, l.support, &rclgo.ServiceOptions{Qos: serviceQoS}, nil)
	})
	if err != nil {
		return nil, err
	}
	s.handle = handleOf[C.rcl_service_t](made, "rclService")
	bell, err := newBell(func(b *C.bt_bell) C.rcl_ret_t { return C.bt_watch_service(s.handle, b) })
	if err != nil {
		n.destroy(made)
		return nil, err
	}
	s.inbox = newInbox(l.request)
	s.opened(func() {
		bell.close()
		s.inbox.close()
		n.farewells.Go(func() {
			s.replies.Wait()
			time.Sleep(s.graceLeft())
			n.destroy(made)
		})
	})
	bell.serve(n.loop, s.endpoint, s.take)
	return s, nil
}

func (s *server) take() bool {
	var id C.rmw_request_id_t
	if !s.inbox.fill(func() C.rcl_ret_t { return C.rcl_take_request(s.handle, &id, s.inbox.message) }) {
		return false
	}
	s.answer(s.inbox.empty(), func(response ros.Message) { s.reply(&id, response) })
	return true
}

// reply sends off the loop, because DDS blocks while it does not know the client yet.
func (s *server) reply(id *C.rmw_request_id_t, response ros.Message) {
	if s.closed {
		return
	}
	message, err := s.response.encode(response)
	if err != nil {
		// Off the loop too, since the console may block.
		go s.node.node.Logger().Errorf("reply of %s: %v", s.name, err) //nolint:errcheck // nowhere left to report it
		return
	}
	s.lastSent = time.Now()
	s.replies.Go(func() {
		defer s.response.free(message)
		for range replyAttempts {
			if try(func() C.rcl_ret_t { return C.rcl_send_response(s.handle, id, message) }) == nil || s.node.closed.Load() {
				return
			}
		}
	})
}
