/* Loads a SavedModel through TensorFlow's C API, as TF Serving does, and prints one answer.
 * Python's loader would hide a variable or table that the export forgot to track.
 *
 * Usage: load_saved_model VERSION_FOLDER QUESTION CONTEXT [OP_LIBRARY ...]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/tf_tstring.h"

/* Field numbers in TensorFlow's meta_graph.proto. */
enum { SIGNATURES = 5, INPUTS = 1, OUTPUTS = 2, MAP_KEY = 1, MAP_VALUE = 2, TENSOR_NAME = 1 };

typedef struct { const unsigned char *at, *end; } Bytes;

static void fail(const char *what, const char *detail) {
  fprintf(stderr, "%s: %s\n", what, detail);
  exit(1);
}

static void check(TF_Status *status, const char *step) {
  if (TF_GetCode(status) != TF_OK) fail(step, TF_Message(status));
}

static uint64_t read_varint(Bytes *bytes) {
  uint64_t value = 0;
  for (int shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
    value |= (uint64_t)(*bytes->at & 0x7f) << shift;
    if (!(*bytes->at++ & 0x80)) break;
  }
  return value;
}

/* The C API gives the signatures only as a serialised message, in which all fields that matter have a length. */
static Bytes next_field(Bytes *message, uint64_t number, const char *sought) {
  while (message->at < message->end) {
    uint64_t tag = read_varint(message), length = read_varint(message);
    if ((tag & 7) != 2) continue;
    Bytes field = {message->at, message->at + length};
    message->at = field.end;
    if (tag >> 3 == number) return field;
  }
  fail("The signature lacks", sought);
  return *message;
}

static Bytes map_value(Bytes message, uint64_t number, const char *key) {
  for (;;) {
    Bytes entry = next_field(&message, number, key), found = next_field(&entry, MAP_KEY, key);
    size_t length = found.end - found.at;
    if (length == strlen(key) && !memcmp(found.at, key, length)) return next_field(&entry, MAP_VALUE, key);
  }
}

static TF_Output find_tensor(TF_Graph *graph, Bytes signature, uint64_t side, const char *key) {
  Bytes info = map_value(signature, side, key), name = next_field(&info, TENSOR_NAME, key);
  char *operation = strndup((const char *)name.at, name.end - name.at), *colon = strrchr(operation, ':');
  if (!colon) fail("Not a tensor's name", operation);
  *colon = '\0';
  TF_Output tensor = {TF_GraphOperationByName(graph, operation), atoi(colon + 1)};
  if (!tensor.oper) fail("The graph lacks", operation);
  free(operation);
  return tensor;
}

static TF_Tensor *one_string(const char *text) {
  TF_Tensor *tensor = TF_AllocateTensor(TF_STRING, (int64_t[]){1}, 1, sizeof(TF_TString));
  TF_StringInit(TF_TensorData(tensor));
  TF_StringCopy(TF_TensorData(tensor), text, strlen(text));
  return tensor;
}

int main(int argc, char **argv) {
  if (argc < 4) fail("Usage", "load_saved_model VERSION_FOLDER QUESTION CONTEXT [OP_LIBRARY ...]");
  TF_Status *status = TF_NewStatus();
  for (int index = 4; index < argc; index++) {
    TF_LoadLibrary(argv[index], status);
    check(status, argv[index]);
  }

  TF_Graph *graph = TF_NewGraph();
  TF_Buffer *meta_graph = TF_NewBuffer();
  const char *tags[] = {"serve"};
  TF_Session *session =
      TF_LoadSessionFromSavedModel(TF_NewSessionOptions(), NULL, argv[1], tags, 1, graph, meta_graph, status);
  check(status, "Loading");

  const unsigned char *data = meta_graph->data;
  Bytes signature = map_value((Bytes){data, data + meta_graph->length}, SIGNATURES, "serving_default");
  TF_Output inputs[] = {find_tensor(graph, signature, INPUTS, "question"),
                        find_tensor(graph, signature, INPUTS, "context")};
  TF_Output outputs[] = {find_tensor(graph, signature, OUTPUTS, "status"),
                         find_tensor(graph, signature, OUTPUTS, "answer")};
  TF_Tensor *texts[] = {one_string(argv[2]), one_string(argv[3])}, *results[2];
  TF_SessionRun(session, NULL, inputs, texts, 2, outputs, results, 2, NULL, 0, NULL, status);
  check(status, "Running");

  for (int index = 0; index < 2; index++) {
    const TF_TString *text = TF_TensorData(results[index]);
    printf("%.*s\n", (int)TF_StringGetSize(text), TF_StringGetDataPointer(text));
  }
  TF_CloseSession(session, status);
  check(status, "Closing");
  return 0;
}
