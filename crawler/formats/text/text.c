/* Tries the classifiers, then the built-in readers, on a file's head. */
#include "crawler/formats/text/readers.h"

bool skep_text_read(SkepSource *source, SkepReading *out, GError **error)
{
    const SkepClassifiers *classifiers = skep_source_context(source)->classifiers;
    unsigned custom = classifiers ? classifiers->len : 0;
    g_autoptr(SkepTextInput) input = NULL;
    g_autoptr(GError) refusal = NULL;
    for (unsigned i = 0; i < custom || skep_formats[i - custom]; i++) {
        const SkepClassifier *classifier = i < custom ? g_ptr_array_index(classifiers, i) : NULL;
        SkepTextReader read = classifier ? classifier->read : skep_formats[i - custom]->read_text;
        if (!read)
            continue;
        if (input && !skep_text_input_is_at_head(input))
            g_clear_pointer(&input, skep_text_input_free);
        if (!input)
            input = skep_text_input_open(source, error);
        if (!input)
            return false;

        g_clear_error(&refusal);
        if (read(input, classifier, out, &refusal))
            return true;
        if (!skep_error_is(refusal, SKEP_ERROR_UNSUPPORTED))
            break;
    }
    g_propagate_error(error, g_steal_pointer(&refusal));
    return false;
}
