#include "common/aws/config.h"
#include "common/aws/xml.h"
#include "tests/unit/unit.h"

static void each_partition_has_its_domain(void)
{
    static const char *const cases[][2] = {
        {"eu-west-2", "https://s3.eu-west-2.amazonaws.com"},
        {"us-gov-west-1", "https://s3.us-gov-west-1.amazonaws.com"},
        {"cn-north-1", "https://s3.cn-north-1.amazonaws.com.cn"},
        {"eusc-de-east-1", "https://s3.eusc-de-east-1.amazonaws.eu"},
        {"us-isob-east-1", "https://s3.us-isob-east-1.sc2s.sgov.gov"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *endpoint = skep_aws_endpoint(NULL, "s3", cases[i][0], NULL);
        CU_ASSERT_STRING_EQUAL(endpoint, cases[i][1]);
    }
}

static void no_part_of_a_document_is_whole(void)
{
    static const char *const documents[] = {" \n<?xml version=\"1.0\"?><List xmlns=\"a/b\"><Key>k</Key><Empty/></List>",
                                            "<DeleteResult xmlns=\"a/b\"/>"};
    for (size_t i = 0; i < G_N_ELEMENTS(documents); i++) {
        g_autoptr(GString) xml = g_string_new(documents[i]);
        CU_ASSERT_TRUE(skep_aws_xml_is_whole(xml));
        while (xml->len > 0)
            CU_ASSERT_FALSE(skep_aws_xml_is_whole(g_string_truncate(xml, xml->len - 1)));
    }
}

CU_TestInfo unit_tests[] = {
    {"each partition of AWS has its domain", each_partition_has_its_domain},
    {"no part of a document is whole", no_part_of_a_document_is_whole},
    CU_TEST_INFO_NULL,
};
