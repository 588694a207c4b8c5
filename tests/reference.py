"""The model in NumPy, straight from the equations: one unpadded example at a time, sharing no code with it."""

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def relu(x):
    return np.maximum(x, 0)


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def under(weights, prefix):
    return {name.removeprefix(f"{prefix}/"): value for name, value in weights.items() if name.startswith(f"{prefix}/")}


def dense(x, weights, name):
    return x @ weights[f"{name}/kernel"] + weights[f"{name}/bias"]


def char_cnn(chars, weights, pool=np.max):
    width = len(weights["kernel"])
    vectors = []
    for token in weights["embeddings"][chars]:
        windows = [token[at : at + width] for at in range(len(token) - width + 1)]
        vectors.append(pool([relu(np.tensordot(one, weights["kernel"]) + weights["bias"]) for one in windows], axis=0))
    return np.array(vectors)


def highway(x, weights, activation=relu):
    gate = sigmoid(dense(x, weights, "gate"))
    return gate * activation(dense(x, weights, "transform")) + (1 - gate) * x


def lstm(sequence, weights):
    hidden = cell = np.zeros(len(weights["recurrent_kernel"]))
    outputs = []
    for x in sequence:
        i, f, c, o = np.split(x @ weights["kernel"] + hidden @ weights["recurrent_kernel"] + weights["bias"], 4)
        cell = sigmoid(f) * cell + sigmoid(i) * np.tanh(c)
        hidden = sigmoid(o) * np.tanh(cell)
        outputs.append(hidden)
    return np.array(outputs)


def bilstm(x, weights):
    return np.hstack([lstm(x, under(weights, "forward")), lstm(x[::-1], under(weights, "backward"))[::-1]])


def char_lstm(chars, weights):
    vectors = []
    for token in chars:
        embedded = weights["embeddings"][token[: max(1, np.count_nonzero(token))]]
        forward = lstm(embedded, under(weights, "bilstm/forward"))
        backward = lstm(embedded[::-1], under(weights, "bilstm/backward"))
        vectors.append(np.hstack([forward[-1], backward[-1]]))
    return np.array(vectors)


def similarity(left, right, weights):
    return np.array([[weights["similarity"].ravel() @ np.hstack([h, u, h * u]) for u in right] for h in left])


def attention_flow(h, u, weights, to_query=True, to_context=True):
    scores = similarity(h, u, weights) if weights else h @ u.T
    u_tilde = softmax(scores) @ u if to_query else np.tile(u.mean(0), (len(h), 1))
    h_tilde = softmax(scores.max(1)) @ h
    return np.hstack([h, u_tilde, h * u_tilde, h * h_tilde][: 4 if to_context else 3])


def self_attention(r, weights):
    scores = similarity(r, r, weights)
    np.fill_diagonal(scores, -np.inf)
    a = softmax(scores) @ r if len(r) > 1 else np.zeros_like(r)
    return relu(dense(np.hstack([r, a, r * a]), weights, "output"))


def span_output(g, m, weights):
    """(T, 2): the start and end logits."""
    columns = []
    end_lstm = under(weights, "end_lstm")
    for name, features in (("start", m), ("end", bilstm(m, end_lstm) if end_lstm else m)):
        features = np.hstack([g, features])
        logits = features @ weights[f"{name}_kernel"][:, 0]
        if f"{name}_null/kernel" in weights:
            logits = logits - dense(softmax(logits) @ features, weights, f"{name}_null")
        columns.append(logits)
    return np.transpose(columns)


def match_flags(text, other):
    exact = [any((chars == theirs).all() for theirs in other.chars) for chars in text.chars]
    same_word = [word > 1 and word in other.words for word in text.words]
    return np.transpose([exact, np.logical_or(exact, same_word)])


def model(context, question, weights, table, config):
    def encode(text, other):
        embedding, parts = under(weights, "embedding"), []
        if config.use_chars and config.char_encoder == "lstm":
            parts.append(char_lstm(text.chars, under(embedding, "char_lstm")))
        elif config.use_chars:
            parts.append(char_cnn(text.chars, under(embedding, "char_cnn"), getattr(np, config.char_pooling)))
        if config.use_words:
            parts.append(table.values[text.words] * table.scales[text.words, None])
        if config.match_features:
            parts.append(match_flags(text, other))
        x = np.hstack(parts)
        if x.shape[1] != 2 * config.hidden_size:
            x = dense(x, embedding, "projection")
        for name in ("highway_0", "highway_1"):
            x = highway(x, under(embedding, name), np.tanh if config.highway_activation == "tanh" else relu)
        return bilstm(x, under(weights, "contextual"))

    h, u = encode(context, question), encode(question, context)
    g = attention_flow(h, u, under(weights, "attention_flow"), config.context_to_query, config.query_to_context)
    if config.fusion == "dense":
        g = relu(dense(g, weights, "fusion"))
    m = bilstm(g, under(weights, "modeling_0"))
    if config.self_attention:
        m = g = g + self_attention(m, under(weights, "self_attention"))
    return span_output(g, bilstm(m, under(weights, "modeling_1")), under(weights, "span_output"))
