/* The daemon's log, on standard error.
 *
 * Each call writes one whole line, so threads and processes may log at once. A message may quote
 * any text: what could end or disguise a line is escaped. */
#pragma once

#include <stddef.h>

typedef enum {
    KILN_LOG_ERROR,
    KILN_LOG_WARN,
    KILN_LOG_INFO,
    KILN_LOG_DEBUG,
    KILN_LOG_TRACE
} kiln_log_level;

typedef enum { KILN_LOG_TEXT, KILN_LOG_JSON } kiln_log_format;

/* Call it before other threads log. Until then the log is text, at KILN_LOG_INFO. */
void kiln_log_configure(kiln_log_level level, kiln_log_format format);

/* Text:  2027-01-02T18:00:00.123Z  INFO message
 * JSON:  {"timestamp":"2027-01-02T18:00:00.123Z","level":"INFO","message":"message"}
 * Bytes outside printable ASCII become \xNN, or \u00NN in JSON. A long message is cut short. */
[[gnu::format(printf, 2, 3)]]
void kiln_log(kiln_log_level level, const char *format, ...);

/* Writes a line for programs to read, such as TIMELINE, as it is, at any level and in either
 * format. Text from a request must go through kiln_log_field() first. */
[[gnu::format(printf, 1, 2)]]
void kiln_log_line(const char *format, ...);

/* Copies `text` with commas, '%' and bytes outside printable ASCII written as %NN, so that it stays
 * one field of one line. Cuts it short to fit `size`. Returns `out`. */
char *kiln_log_field(char *out, size_t size, const char *text);
