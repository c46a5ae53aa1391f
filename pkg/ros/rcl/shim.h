// What Go cannot say to rcl itself: calls through function pointers, and callbacks.
#pragma once

#include <rcl/rcl.h>
#include <rosidl_typesupport_introspection_c/message_introspection.h>

typedef rosidl_typesupport_introspection_c__MessageMembers bt_members;
typedef rosidl_typesupport_introspection_c__MessageMember bt_member;

// The distribution that the binary was built for, or "" if the build did not say.
const char *bt_distro(void);

// Calls the function that returns a type support. NULL if there is no such symbol.
const void *bt_type_support(void *library, const char *symbol);

void *bt_message_new(const bt_members *type);
void bt_message_reset(const bt_members *type, void *message);
void bt_message_free(const bt_members *type, void *message);
bool bt_resize(const bt_member *member, void *sequence, size_t length);

// DDS counts an endpoint's arrivals here, and writes to the eventfd when it counts up from zero.
typedef struct {
  int64_t arrivals;
  int fd;
} bt_bell;

// Have DDS ring a bell, or stop if it is NULL.
rcl_ret_t bt_watch_subscription(const rcl_subscription_t *subscription, bt_bell *bell);
rcl_ret_t bt_watch_client(const rcl_client_t *client, bt_bell *bell);
rcl_ret_t bt_watch_service(const rcl_service_t *service, bt_bell *bell);
