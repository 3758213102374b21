// Shows the schema. "Try it out" acts as the signed-in person, unless a token is given under Authorize.
const reference = document.getElementById("reference");

SwaggerUIBundle({
  domNode: reference,
  url: reference.dataset.schema,
  deepLinking: true,
  docExpansion: "none",
  defaultModelsExpandDepth: 0,
  filter: true,
  validatorUrl: null, // would send the schema's address to swagger.io
  requestInterceptor(request) {
    if (request.method !== "GET") request.headers["X-CSRFToken"] = reference.dataset.csrf;
    return request;
  },
});
