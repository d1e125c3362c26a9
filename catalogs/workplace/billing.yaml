openapi: 3.1.0
info:
  title: Billing
  version: 1.4.0
  description: Customers, invoices and subscriptions.
servers:
  - url: https://billing.example.com/v1
paths:
  /customers:
    get:
      operationId: listCustomers
      tags: [customers]
      summary: Find billing customers
      description: Matches on name or billing email.
      parameters:
        - {name: q, in: query, description: Part of a name or email address, schema: {type: string}}
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Customer'}}
    post:
      operationId: createCustomer
      tags: [customers]
      summary: Create a customer
      description: Sets up a payer so that they can be invoiced or subscribed to a plan.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CreateCustomerRequest'}
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Customer'}
  /customers/{customer_id}:
    parameters:
      - $ref: '#/components/parameters/CustomerId'
    patch:
      operationId: updateCustomer
      tags: [customers]
      summary: Update billing details
      description: Applies to future invoices only.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                email: {type: string, format: email, description: Where invoices are sent}
                address: {$ref: '#/components/schemas/Address'}
                tax_number: {type: string, description: VAT or other tax registration number}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Customer'}
  /customers/{customer_id}/credits:
    parameters:
      - $ref: '#/components/parameters/CustomerId'
    post:
      operationId: grantCredit
      tags: [customers]
      summary: Grant account credit
      description: Adds a balance that is deducted from upcoming invoices. No money is returned to the customer.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                amount: {$ref: '#/components/schemas/Money'}
                memo: {type: string, description: Why the credit was given}
              required: [amount]
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Transaction'}
  /invoices:
    get:
      operationId: listInvoices
      tags: [invoices]
      summary: List invoices
      description: Newest first. Filter by status to see what is unpaid or overdue.
      parameters:
        - {name: customer, in: query, description: 'Customer name, email or id', schema: {type: string}}
        - {name: status, in: query, description: Only invoices in this state, schema: {type: string, enum: [draft, open, overdue, paid, void]}}
        - {name: issued_after, in: query, description: Earliest issue date, schema: {type: string, format: date}}
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Invoice'}}
    post:
      operationId: createInvoice
      tags: [invoices]
      summary: Create a draft invoice
      description: Bills a customer for one-off items. Nothing is delivered until the invoice is sent.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CreateInvoiceRequest'}
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Invoice'}
  /invoices/{invoice_id}:
    parameters:
      - $ref: '#/components/parameters/InvoiceId'
    get:
      operationId: getInvoice
      tags: [invoices]
      summary: Retrieve an invoice
      description: Includes line items, the amount due and a link to the PDF.
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Invoice'}
  /invoices/{invoice_id}/send:
    parameters:
      - $ref: '#/components/parameters/InvoiceId'
    post:
      operationId: sendInvoice
      tags: [invoices]
      summary: Send an invoice
      description: Finalizes a draft and emails it to the customer. For an invoice that was already sent, emails a payment reminder.
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                message: {type: string, description: Note to include in the email}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Invoice'}
  /invoices/{invoice_id}/void:
    parameters:
      - $ref: '#/components/parameters/InvoiceId'
    post:
      operationId: voidInvoice
      tags: [invoices]
      summary: Void an invoice
      description: Cancels an unpaid invoice issued in error. Paid invoices must be refunded instead.
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Invoice'}
  /invoices/{invoice_id}/refunds:
    parameters:
      - $ref: '#/components/parameters/InvoiceId'
    post:
      operationId: refundInvoice
      tags: [invoices]
      summary: Refund a paid invoice
      description: Returns all or part of a payment to the original payment method. Omit the amount for a full refund.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RefundInvoiceRequest'}
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Transaction'}
  /invoices/{invoice_id}/payments:
    parameters:
      - $ref: '#/components/parameters/InvoiceId'
    post:
      operationId: recordPayment
      tags: [invoices]
      summary: Record an offline payment
      description: Use when money arrived outside the card processor.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                amount: {$ref: '#/components/schemas/Money'}
                method: {type: string, enum: [bank_transfer, check, cash], description: How it was paid}
                received_on: {type: string, format: date, description: Day the money arrived}
              required: [amount, method]
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Transaction'}
  /subscriptions:
    get:
      operationId: listSubscriptions
      tags: [subscriptions]
      summary: List subscriptions
      description: Shows each subscription's plan, seat count and renewal date.
      parameters:
        - {name: customer, in: query, description: 'Customer name, email or id', schema: {type: string}}
        - {name: status, in: query, description: Only subscriptions in this state, schema: {type: string, enum: [trial, active, past_due, canceled]}}
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {type: array, items: {$ref: '#/components/schemas/Subscription'}}
    post:
      operationId: createSubscription
      tags: [subscriptions]
      summary: Start a subscription
      description: Begins recurring charges for a customer, with an optional free trial.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CreateSubscriptionRequest'}
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subscription'}
  /subscriptions/{subscription_id}:
    parameters:
      - $ref: '#/components/parameters/SubscriptionId'
    patch:
      operationId: updateSubscription
      tags: [subscriptions]
      summary: Change plan or seats
      description: Upgrades or downgrades a subscription. The price difference is prorated.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                plan: {type: string, enum: [starter, team, enterprise], description: New plan}
                seats: {type: integer, description: New number of licensed users}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subscription'}
    delete:
      operationId: cancelSubscription
      tags: [subscriptions]
      summary: Cancel a subscription
      description: Stops recurring charges.
      parameters:
        - {name: when, in: query, description: When access ends, schema: {type: string, enum: [now, period_end], default: period_end}}
      responses:
        '200':
          description: Success
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Subscription'}
components:
  parameters:
    Limit:
      name: limit
      in: query
      description: Maximum number of results
      schema: {type: integer, default: 25}
    CustomerId:
      name: customer_id
      in: path
      required: true
      description: Id of the customer
      schema: {type: string}
    InvoiceId:
      name: invoice_id
      in: path
      required: true
      description: Id of the invoice, such as inv_1001
      schema: {type: string}
    SubscriptionId:
      name: subscription_id
      in: path
      required: true
      description: Id of the subscription
      schema: {type: string}
  schemas:
    CreateCustomerRequest:
      type: object
      properties:
        name: {type: string, description: Legal name}
        email: {type: string, format: email, description: Where invoices are sent}
        currency: {type: string, enum: [USD, EUR, GBP], default: USD, description: Billing currency}
      required: [name, email]
    CreateInvoiceRequest:
      type: object
      properties:
        customer_id: {type: string, description: Id from GET /customers}
        lines: {type: array, items: {$ref: '#/components/schemas/LineItem'}, description: What is being charged}
        due_date: {type: string, format: date, description: Payment deadline}
      required: [customer_id, lines]
    RefundInvoiceRequest:
      type: object
      properties:
        amount: {$ref: '#/components/schemas/Money'}
        reason: {type: string, enum: [duplicate, service_problem, customer_request, fraud], description: Why the payment is being returned}
      required: [reason]
    CreateSubscriptionRequest:
      type: object
      properties:
        customer_id: {type: string, description: The paying customer}
        plan: {type: string, enum: [starter, team, enterprise], description: Plan to subscribe to}
        seats: {type: integer, default: 1, description: Number of licensed users}
        trial_days: {type: integer, description: Days before the first charge}
      required: [customer_id, plan]
    Money:
      type: object
      properties:
        value: {type: integer, description: 'Amount in minor units, such as cents'}
        currency: {type: string, enum: [USD, EUR, GBP], description: Currency code}
      required: [value, currency]
    Address:
      type: object
      properties:
        street: {type: string, description: Street and number}
        city: {type: string, description: Town or city}
        postal_code: {type: string, description: Postal code}
        country: {type: string, description: Two-letter country code}
      required: [street, city, country]
    LineItem:
      type: object
      properties:
        description: {type: string, description: Product or work being charged}
        quantity: {type: integer, default: 1, description: Number of units}
        unit_price: {$ref: '#/components/schemas/Money'}
      required: [description, unit_price]
    Customer:
      type: object
      properties:
        id: {type: string}
        name: {type: string}
        email: {type: string, format: email}
        address: {$ref: '#/components/schemas/Address'}
    Invoice:
      type: object
      properties:
        id: {type: string}
        customer_id: {type: string}
        status: {type: string, enum: [draft, open, overdue, paid, void]}
        lines: {type: array, items: {$ref: '#/components/schemas/LineItem'}}
        amount_due: {$ref: '#/components/schemas/Money'}
        pdf_url: {type: string, format: uri}
    Subscription:
      type: object
      properties:
        id: {type: string}
        customer_id: {type: string}
        plan: {type: string, enum: [starter, team, enterprise]}
        seats: {type: integer}
        renews_on: {type: string, format: date}
    Transaction:
      type: object
      properties:
        id: {type: string}
        amount: {$ref: '#/components/schemas/Money'}
        created_at: {type: string, format: date-time}
