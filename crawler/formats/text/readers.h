/* The text readers. Each gets an input that shows the file's head, and the classifier to follow or NULL. It answers
 * as format.h says, UNSUPPORTED also meaning that the classifier does not match. */
#pragma once

#include "crawler/formats/classifier.h"
#include "crawler/formats/text/input.h"

bool skep_csv_read(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out, GError **error);
bool skep_json_read(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out, GError **error);
bool skep_xml_read(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out, GError **error);
bool skep_log_read(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out, GError **error);

/* Whether the head starts as that format does. */
bool skep_json_is_likely(const SkepTextWindow *head);
bool skep_xml_is_likely(const SkepTextWindow *head);

typedef struct SkepJsonPath SkepJsonPath;
typedef struct SkepLinePattern SkepLinePattern;

/* The members of its definition are checked, so readers take the plain ones from there. */
struct SkepClassifier {
    json_t *definition;
    SkepTextReader read;
    GPtrArray *types;         /* of SkepType, declared by position; may be empty */
    SkepJsonPath *path;       /* json */
    SkepLinePattern *pattern; /* grok and regex */
};
