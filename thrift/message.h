/* Whole Thrift messages: their headers, and finding where one ends in a stream. */
#pragma once

#include "thrift/walker.h"

#define SKEP_THRIFT_FRAME_HEADER 4

typedef enum {
    SKEP_THRIFT_CALL = 1,
    SKEP_THRIFT_REPLY = 2,
    SKEP_THRIFT_EXCEPTION = 3,
    SKEP_THRIFT_ONEWAY = 4,
} SkepThriftMessageKind;

typedef struct {
    SkepThriftProtocol protocol;
    bool framed;
    SkepThriftMessageKind kind;
    gint32 sequence;
    char name[128];
} SkepThriftHeader;

/* Without the frame's size. */
void skep_thrift_put_header(GString *out, const SkepThriftHeader *header);

/* Start with all zero but `limit`, and afresh for each message. */
typedef struct {
    size_t limit;
    SkepThriftHeader header;
    size_t body;      /* the offset of the message's struct; 0 until the header is known */
    size_t walked;    /* the offset up to which the message is checked */
    size_t frame_end; /* 0 if unframed */
    size_t size;      /* 0 until the message is whole */
    SkepThriftWalker walker;
} SkepThriftScanner;

/* Looks at what has arrived of a message, from its first byte, and tells the protocol and framing by the first five.
 * Call it again with more until `size` is set. It fails with DAMAGED or LIMIT as soon as that can be known, and with
 * UNSUPPORTED, naming what it saw, for SASL, TLS and HTTP. */
bool skep_thrift_scan(SkepThriftScanner *scanner, const void *data, size_t available, GError **error);

/* The kinds of TApplicationException that skep sends. */
typedef enum {
    SKEP_THRIFT_UNKNOWN_METHOD = 1,
    SKEP_THRIFT_INVALID_MESSAGE_TYPE = 2,
    SKEP_THRIFT_INTERNAL_ERROR = 6,
    SKEP_THRIFT_PROTOCOL_ERROR = 7,
    SKEP_THRIFT_UNSUPPORTED_CLIENT = 10, /* for one without valid credentials, since Hive's clients do not retry it */
} SkepThriftFailure;

/* The binary struct of a message of kind SKEP_THRIFT_EXCEPTION. */
void skep_thrift_put_failure(GString *out, SkepThriftFailure failure, const char *text);

/* Whether a stream starts with a SASL negotiation. */
bool skep_thrift_is_sasl(const void *data, size_t available);
