//go:build ros

#include "shim.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#ifndef BT_EXECUTOR_ROS_DISTRO
#define BT_EXECUTOR_ROS_DISTRO
#endif

const char *bt_distro(void) { return RCUTILS_STRINGIFY(BT_EXECUTOR_ROS_DISTRO); }

const void *bt_type_support(void *library, const char *symbol) {
  const void *(*get)(void) = dlsym(library, symbol);
  return get ? get() : NULL;
}

void *bt_message_new(const bt_members *type) {
  void *message = calloc(1, type->size_of_);
  if (!message) abort();
  type->init_function(message, ROSIDL_RUNTIME_C_MSG_INIT_ALL);
  return message;
}

void bt_message_reset(const bt_members *type, void *message) {
  type->fini_function(message);
  memset(message, 0, type->size_of_);
  type->init_function(message, ROSIDL_RUNTIME_C_MSG_INIT_ALL);
}

void bt_message_free(const bt_members *type, void *message) {
  type->fini_function(message);
  free(message);
}

bool bt_resize(const bt_member *member, void *sequence, size_t length) {
  return member->resize_function(sequence, length);
}

// Runs on DDS's threads. They never enter Go, so the collector cannot hold them up.
static void ring(const void *data, size_t arrivals) {
  bt_bell *bell = (bt_bell *)data;
  if (__atomic_fetch_add(&bell->arrivals, arrivals, __ATOMIC_SEQ_CST) == 0) eventfd_write(bell->fd, 1);
}

rcl_ret_t bt_watch_subscription(const rcl_subscription_t *subscription, bt_bell *bell) {
  return rcl_subscription_set_on_new_message_callback(subscription, bell ? ring : NULL, bell);
}

rcl_ret_t bt_watch_client(const rcl_client_t *client, bt_bell *bell) {
  return rcl_client_set_on_new_response_callback(client, bell ? ring : NULL, bell);
}

rcl_ret_t bt_watch_service(const rcl_service_t *service, bt_bell *bell) {
  return rcl_service_set_on_new_request_callback(service, bell ? ring : NULL, bell);
}
