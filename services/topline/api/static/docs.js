// Starts Swagger UI. Its validator badge would come from another site.

const swagger = Reflect.get(window, "SwaggerUIBundle");
swagger({ url: "/openapi.json", dom_id: "#api", deepLinking: true, validatorUrl: null });
